// The words: the lesson's prose, what the step did, and what was found.
#pragma once

#include "ui/scene.h"
#include "ui/widgets.h"

namespace warpstep::ui {

class StepPanel {
 public:
  void draw(const Painter& painter, Rect area, Scene& scene);

 private:
  const course::Note* current_note(const Scene& scene);

  std::vector<const course::Note*> notes_;
  int run_ = 0;
};

}  // namespace warpstep::ui
