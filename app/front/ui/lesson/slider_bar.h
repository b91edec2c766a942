// A lesson's parameters, beneath its source.
#pragma once

#include "front/ui/state/open_program.h"

namespace warpstep::ui {

class SliderBar {
 public:
  /// Cuts what it needs from the bottom of `area`, and `gap` above that.
  void draw(const Painter& painter, Rect& area, float gap, OpenProgram& desk);

 private:
  std::size_t selected_ = 0;
};

}  // namespace warpstep::ui
