// The list of lessons.
#pragma once

#include "course/lesson.h"
#include "ui/widgets.h"

namespace warpstep::ui {

class HomeScreen {
 public:
  /// Returns the lesson that was picked, if any.
  std::optional<std::size_t> draw(const Painter& outer, Rect area, const std::vector<course::Lesson>& lessons);

 private:
  std::size_t selected_ = 0;
};

}  // namespace warpstep::ui
