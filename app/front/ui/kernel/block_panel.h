// A block's warps, a row each, with what each lane is doing.
#pragma once

#include "front/ui/kernel/launch_view.h"

namespace warpstep::ui {

/// `moment` may be null, or of another block. Returns the thread under the pointer; a click on it moves the focus.
std::optional<std::uint32_t> draw_block_panel(const Painter& painter, Rect area, LaunchView& view,
                                              const replay::WarpMoment* moment, const replay::UserMap* lit);

}  // namespace warpstep::ui
