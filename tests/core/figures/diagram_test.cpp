#include "core/figures/diagram.h"

#include "core/course/lesson.h"
#include "support/programs.h"

namespace warpstep::testing {

TEST(Diagram, NoCardOverlapsAnotherAndNoArrowRunsThroughOne) {
  std::size_t arrows = 0;
  for (const course::Lesson& lesson : course::load_lessons(installation().share("lessons"))) {
    for (const course::Variant& variant : lesson.variants) {
      const auto record = run(variant.source, {.profile = variant.profile});
      for (const auto& step : record.steps) {
        figures::Diagram diagram = figures::build_diagram(*step, *step);
        lay_out(diagram, [](const figures::DiagramCard&) { return 100.0F; });
        arrows += diagram.arrows.size();
        for (const figures::DiagramCard& card : diagram.cards) {
          const figures::Rect inside = card.area.inset(1, 1);
          for (const figures::DiagramCard& other : diagram.cards) {
            ASSERT_TRUE(&other == &card || !inside.contains({other.area.centre().x, other.area.y})) << variant.source;
          }
          for (const figures::DiagramArrow& arrow : diagram.arrows) {
            for (std::size_t i = 1; i < arrow.path.size(); ++i) {
              const figures::Point middle{(arrow.path[i - 1].x + arrow.path[i].x) / 2,
                                          (arrow.path[i - 1].y + arrow.path[i].y) / 2};
              ASSERT_FALSE(inside.contains(middle)) << variant.source << " line " << step->location.line;
            }
          }
        }
      }
    }
  }
  EXPECT_GT(arrows, 1000);
}

}  // namespace warpstep::testing
