// The buttons and keys that move through a run.
#pragma once

#include "front/ui/kit/widgets.h"
#include "front/ui/state/run_view.h"

namespace warpstep::ui {

void draw_run_transport(const Painter& painter, Rect area, RunView& scene);
void follow_run_keys(RunView& scene);

}  // namespace warpstep::ui
