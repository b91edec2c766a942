// "Who wrote this cell?": a cell's history, the last first. Clicking an entry goes to that moment.
#pragma once

#include "core/session/run_navigator.h"
#include "front/ui/kit/prose.h"

namespace warpstep::ui {

/// The history must be open. It takes Up, Down, Enter and Escape.
void draw_history_panel(const Painter& painter, Rect area, const RunView& run, RunNavigator& navigator);

}  // namespace warpstep::ui
