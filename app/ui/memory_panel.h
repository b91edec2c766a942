// The memory diagram: variables, allocations, and pointers as arrows.
#pragma once

#include "ui/scene.h"
#include "ui/widgets.h"

namespace warpstep::ui {

/// Returns the height that the diagram asks for, its title included.
float draw_memory_panel(const Painter& painter, Rect area, Scene& scene);

}  // namespace warpstep::ui
