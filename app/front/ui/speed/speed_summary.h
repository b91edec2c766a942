// What the counts of one launch come to: the worst line, the occupancy, and the time on a GPU.
#pragma once

#include "core/session/launch_study.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

/// Returns whether its button for the time was clicked.
bool draw_speed_summary(const Painter& painter, Rect area, const LaunchSpeed& speed, const Button& timing);

}  // namespace warpstep::ui
