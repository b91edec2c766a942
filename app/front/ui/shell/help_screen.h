// The keys, and what the diagram's marks mean.
#pragma once

#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

void draw_help_screen(const Painter& outer, Rect area);

}  // namespace warpstep::ui
