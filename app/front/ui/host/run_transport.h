// The buttons and keys that move through a run.
#pragma once

#include "core/session/run_view.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

void draw_run_transport(const Painter& painter, Rect area, RunView& run);
void follow_run_keys(RunView& run);

}  // namespace warpstep::ui
