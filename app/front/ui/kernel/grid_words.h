// The words beside the map of a launch: what became of its threads, and whether a GPU agrees with the replay.
#pragma once

#include "front/ui/kernel/launch_view.h"
#include "front/ui/kit/prose.h"

namespace warpstep::ui {

/// `survey` is null until it is whole.
void draw_launch_summary(Column& column, const LaunchView& view, const replay::Survey* survey);

/// Nothing on the simulator. `shows_gpu` is switched by its button.
void draw_agreement(Column& column, const LaunchView& view, const replay::Survey* survey, bool& shows_gpu);

/// A link into the warp view for each mistake that the checks saw.
void draw_suspects(Column& column, LaunchView& view, const replay::Survey* survey);

}  // namespace warpstep::ui
