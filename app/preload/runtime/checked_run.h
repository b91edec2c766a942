// Runs one launch on the simulator with every check on.
#pragma once

#include "core/checks/checked_launch.h"
#include "core/simulator/launch.h"
#include "live/protocol/protocol.h"

namespace warpstep::runtime {

struct CheckedRun {
  simulator::Outcome outcome;
  KernelRun run;
  std::vector<checks::Usage> usages;
  std::optional<checks::BlockIndexer> indexer;  ///< If the launch is being captured.
};

/// `request` needs only what `launch` does not say. Traffic, if it is wished for, is sent to Warpstep's process.
CheckedRun run_checked(const simulator::Kernel& kernel, const Launch& launch, const protocol::LaunchWishes& wishes,
                       simulator::LaunchRequest request);

}  // namespace warpstep::runtime
