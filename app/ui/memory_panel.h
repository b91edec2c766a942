// The memory diagram: variables, allocations, and pointers as arrows.
#pragma once

#include "ui/scene.h"
#include "ui/widgets.h"

namespace warpstep::ui {

void draw_memory_panel(const Painter& painter, Rect area, Scene& scene);
/// What the panel needs at this width to show the step's diagram in full, its title included.
float memory_panel_height(const Painter& painter, float width, const Scene& scene);

}  // namespace warpstep::ui
