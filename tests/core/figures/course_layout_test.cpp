// The map of the course.
#include "core/figures/course_layout.h"
#include "support/basics.h"
#include "support/properties.h"

namespace warpstep::testing {

TEST(CourseLayout, NoLessonCoversAnotherOrLeavesItsChapter) {
  for_all(60, [&] {
    std::vector<course::Chapter> chapters(1 + pick(9));
    const std::size_t count = chapters.size() + pick(100);
    for (std::size_t i = 0; i < count; ++i)
      chapters[i < chapters.size() ? i : pick(chapters.size())].lessons.push_back(i);
    const auto width = static_cast<float>(380 + pick(1100));
    const figures::CourseLayout layout(chapters, width, 400);
    for (std::size_t c = 0; c < chapters.size(); ++c) {
      ASSERT_TRUE(layout.chapters[c].right() < width + 1 && layout.chapters[c].bottom() < layout.height + 1);
      for (const std::size_t i : chapters[c].lessons) {
        const figures::Point corner{layout.lessons[i].right() - 1, layout.lessons[i].bottom() - 1};
        ASSERT_TRUE(layout.chapters[c].contains(corner));
        ASSERT_EQ(std::ranges::count_if(layout.lessons, [&](figures::Rect other) { return other.contains(corner); }),
                  1);
      }
    }
  });
}

}  // namespace warpstep::testing
