// The memory diagram: variables, allocations, and pointers as arrows.
#pragma once

#include "core/session/run_view.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

void draw_memory_panel(const Painter& painter, Rect area, RunView& run);
/// What the panel needs at this width to show the step's diagram in full, its title included.
float memory_panel_height(const Painter& painter, float width, const RunView& run);

}  // namespace warpstep::ui
