// The words: the lesson's prose, what the step did, and what was found.
#pragma once

#include "ui/scene.h"
#include "ui/widgets.h"

namespace warpstep::ui {

class StepPanel {
 public:
  void draw(const Painter& painter, Rect area, Scene& scene);

 private:
  /// The note of each step so far, or null.
  std::span<const course::Note* const> notes_so_far(const Scene& scene);

  std::vector<const course::Note*> notes_;
  int run_ = 0;
};

}  // namespace warpstep::ui
