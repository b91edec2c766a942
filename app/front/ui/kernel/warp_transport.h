// The controls that move through a warp's steps, and the steps themselves as a strip.
#pragma once

#include "core/session/warp_cursor.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

void draw_warp_transport(const Painter& painter, Rect area, WarpCursor& warp);

}  // namespace warpstep::ui
