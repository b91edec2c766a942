// The memory diagram: variables, allocations, and pointers as arrows.
#pragma once

#include "front/ui/kit/widgets.h"
#include "front/ui/state/run_view.h"

namespace warpstep::ui {

void draw_memory_panel(const Painter& painter, Rect area, RunView& scene);
/// What the panel needs at this width to show the step's diagram in full, its title included.
float memory_panel_height(const Painter& painter, float width, const RunView& scene);

}  // namespace warpstep::ui
