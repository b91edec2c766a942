// The errors that CUDA remembers, and what the program has printed.
#pragma once

#include "core/session/run_view.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

/// Returns the error that the learner clicked.
std::optional<Status> draw_status_panel(const Painter& painter, Rect area, const RunView& run);

}  // namespace warpstep::ui
