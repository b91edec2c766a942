// A finding in the column of words. Clicking it goes to its step, and lights what it is about.
#pragma once

#include "ui/prose.h"
#include "ui/scene.h"

namespace warpstep::ui {

/// A lit finding is shown in full, and any other as a link to it.
void draw_finding_card(Column& outer, Scene& scene, const Finding& finding);

}  // namespace warpstep::ui
