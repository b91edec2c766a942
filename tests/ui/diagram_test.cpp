#include "ui/diagram.h"

#include "course/lesson.h"
#include "support/programs.h"

namespace warpstep::testing {

TEST(Diagram, NoCardOverlapsAnotherAndNoArrowRunsThroughOne) {
  std::size_t arrows = 0;
  for (const course::Lesson& lesson : course::load_lessons(installation().share("lessons"))) {
    for (const course::Variant& variant : lesson.variants) {
      const auto record = run(variant.source, {.profile = variant.profile});
      for (const auto& step : record.steps) {
        ui::Diagram diagram = ui::build_diagram(*step, *step);
        lay_out(diagram, [](const ui::DiagramCard&) { return 100.0F; });
        arrows += diagram.arrows.size();
        for (const ui::DiagramCard& card : diagram.cards) {
          const ui::Rect inside = card.area.inset(1, 1);
          for (const ui::DiagramCard& other : diagram.cards) {
            ASSERT_TRUE(&other == &card || !inside.contains({other.area.centre().x, other.area.y})) << variant.source;
          }
          for (const ui::DiagramArrow& arrow : diagram.arrows) {
            for (std::size_t i = 1; i < arrow.path.size(); ++i) {
              const ui::Point middle{(arrow.path[i - 1].x + arrow.path[i].x) / 2,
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
