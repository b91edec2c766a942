// A lesson's parameters, beneath its source.
#pragma once

#include "core/session/open_program.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

class SliderBar {
 public:
  /// Cuts what it needs from the bottom of `area`, and `gap` above that.
  void draw(const Painter& painter, Rect& area, float gap, OpenProgram& program);

 private:
  std::size_t selected_ = 0;
};

}  // namespace warpstep::ui
