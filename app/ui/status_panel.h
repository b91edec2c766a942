// The errors that CUDA remembers, and what the program has printed.
#pragma once

#include "ui/scene.h"
#include "ui/widgets.h"

namespace warpstep::ui {

void draw_status_panel(const Painter& painter, Rect area, const Scene& scene);

}  // namespace warpstep::ui
