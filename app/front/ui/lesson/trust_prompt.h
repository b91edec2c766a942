// Asks before code from a lesson that was not shipped is first compiled or run.
#pragma once

#include "core/course/lesson.h"
#include "front/ui/kit/painter.h"

namespace warpstep::ui {

class TrustPrompt {
 public:
  /// Call it after all else, in each frame until it answers: true for Trust, and false for Cancel. It stores nothing.
  std::optional<bool> draw(const Painter& painter, Rect area, const course::Lesson& lesson);

 private:
  std::filesystem::path asked_;  ///< The lesson's file, of which the next two tell.
  std::string folder_;
  std::string files_;
  std::size_t focus_ = 0;
};

}  // namespace warpstep::ui
