// The errors that CUDA remembers, and what the program has printed.
#pragma once

#include "front/ui/kit/widgets.h"
#include "front/ui/state/run_view.h"

namespace warpstep::ui {

/// Returns the error that the learner clicked.
std::optional<Status> draw_status_panel(const Painter& painter, Rect area, const RunView& scene);

}  // namespace warpstep::ui
