// One warp's request, with its 32 lanes drawn onto the sectors or the banks that serve them.
#pragma once

#include "core/model/traffic.h"
#include "core/simulator/lanes.h"
#include "front/ui/kit/painter.h"

namespace warpstep::ui {

struct AccessPicture {
  bool is_shared = false;
  std::uint32_t size = 0;  ///< Of one lane's access.
  simulator::LaneMask lanes = 0;
  simulator::Lanes<std::uint64_t> addresses{};  ///< In shared memory, from the start of the block's.
  MemoryUse use = MemoryUse::load;
};

/// It has a line of its own that gives the counts, and reads well from 820 by 150 units up.
void draw_access_picture(const Painter& painter, Rect area, const AccessPicture& access);

}  // namespace warpstep::ui
