// A launch that never ran, drawn against the limit that it broke.
#pragma once

#include "core/session/run_view.h"
#include "front/ui/kit/painter.h"

namespace warpstep::ui {

void draw_refusal(const Painter& painter, Rect area, const RunView& run, const Launch& launch);

}  // namespace warpstep::ui
