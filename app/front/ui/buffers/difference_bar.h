// The row of buttons that chooses what buffers are compared with.
#pragma once

#include "core/session/difference_base.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

void draw_difference_bar(const Painter& painter, Rect area, RunView& run, DifferenceBase& base);

}  // namespace warpstep::ui
