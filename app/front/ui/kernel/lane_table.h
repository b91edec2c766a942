// Each variable of a warp by name, across its 32 lanes.
#pragma once

#include "core/replay/cell_use.h"
#include "core/replay/moment.h"
#include "core/replay/regions.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

struct LaneTable {
  const replay::Regions& regions;
  const replay::WarpMoment& moment;
  std::uint32_t warp = 0;
  std::uint32_t selected_lane = 0;
  replay::Users lit;  ///< Those that use the cell that is pointed at.
  bool has_moved = false;
};

/// Returns the lane under the pointer.
std::optional<std::uint32_t> draw_lane_table(const Painter& outer, Rect area, const LaneTable& table);

}  // namespace warpstep::ui
