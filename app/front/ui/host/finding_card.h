// A finding in the column of words. Clicking it goes to its step, and lights what it is about.
#pragma once

#include "core/session/run_view.h"
#include "front/ui/kit/prose.h"

namespace warpstep::ui {

/// A lit finding is shown in full, and any other as a link to it.
void draw_finding_card(Column& outer, RunView& run, const Finding& finding);

}  // namespace warpstep::ui
