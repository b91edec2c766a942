// The controls that move through a run, and the run itself as a host lane and a device lane.
#pragma once

#include "ui/scene.h"
#include "ui/widgets.h"

namespace warpstep::ui {

void draw_timeline_panel(const Painter& painter, Rect area, Scene& scene);

}  // namespace warpstep::ui
