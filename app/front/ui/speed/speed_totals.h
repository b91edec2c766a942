// The totals of two launches, face to face, with their ratios.
#pragma once

#include "front/ui/speed/speed_summary.h"

namespace warpstep::ui {

/// What `draw_speed_totals` needs.
float speed_totals_height(const LaunchSpeed& left, const LaunchSpeed& right);
void draw_speed_totals(const Painter& painter, Rect area, const LaunchSpeed& left, const LaunchSpeed& right);

}  // namespace warpstep::ui
