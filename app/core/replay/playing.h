// Runs a launch slowly enough to watch its output being painted.
#pragma once

#include <atomic>

#include "core/replay/memory.h"

namespace warpstep::replay {

struct Frame {
  std::uint64_t block = 0;  ///< The one that wrote last.
  std::uint32_t warp = 0;
  simulator::LaneMask lanes = 0;
  Images images;
};

/// `stores` is as in Survey, or 0 if that is not known. It waits while `is_paused`. Throws Stopped.
void play(const Replay& replay, std::uint64_t stores, const std::atomic<bool>& is_paused, const std::stop_token& stop,
          const std::function<void(Frame)>& show);

}  // namespace warpstep::replay
