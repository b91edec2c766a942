// One run of the whole launch, for what its picture needs: what became of each thread, and which cells were reached.
#pragma once

#include "core/replay/differences.h"

namespace warpstep::replay {

/// Each outranks those before it.
enum class Fate : std::uint8_t {
  not_run,  ///< The launch ended before it had touched global memory.
  idle,     ///< It touched no global memory, as when a guard turns it away.
  ran,      ///< The same, in a launch where no thread did.
  read,     ///< It read global memory, and wrote none.
  wrote,
  strayed,  ///< It went outside valid memory, or ended the launch.
  count
};

struct Survey {
  std::uint64_t blocks_done = 0;  ///< All that is known while the survey goes on.

  std::vector<Fate> fates;  ///< For each thread, a block after another; only the first of a vast launch.
  std::array<std::uint64_t, static_cast<std::size_t>(Fate::count)> totals{};
  /// For each buffer that was touched: the bytes that were written, or if none was, those that were read.
  std::map<RegionId, std::shared_ptr<const WrittenMask>> reached;

  std::uint64_t stores = 0;  ///< To global memory, one for each warp each time.
  simulator::Outcome outcome;
  Images results;
  Images gpu_results;  ///< Empty unless a GPU ran the launch to its end.
  Differences from_gpu;
};

/// Throws Stopped.
Survey survey(const Replay& replay, const std::stop_token& stop, const std::function<void(Survey)>& on_progress = {});

}  // namespace warpstep::replay
