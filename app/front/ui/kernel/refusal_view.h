// A launch that never ran, drawn against the limit that it broke.
#pragma once

#include "front/ui/kit/painter.h"
#include "front/ui/state/run_view.h"

namespace warpstep::ui {

void draw_refusal(const Painter& painter, Rect area, const RunView& scene, const Launch& launch);

}  // namespace warpstep::ui
