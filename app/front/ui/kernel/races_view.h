// A launch run in two orders that CUDA allows, with the two results side by side.
#pragma once

#include "front/ui/kernel/launch_view.h"

namespace warpstep::ui {

void draw_races_view(const Painter& painter, Rect area, LaunchView& view);

}  // namespace warpstep::ui
