// A launch with every check on.
#pragma once

#include <optional>

#include "core/checks/block_index.h"
#include "core/simulator/launch.h"

namespace warpstep::checks {

struct CheckedLaunch {
  simulator::Outcome outcome;
  std::vector<StrayAccess> strays;
  std::vector<Divergence> divergences;
  std::vector<Race> races;
  std::vector<Observation> observations;
  bool are_races_complete = true;
  Footprint footprint;
  std::optional<BlockIndexer> indexer;

  /// Whether it ran to its end, and no check has anything to say.
  bool is_clean() const {
    return outcome.end == simulator::End::finished && outcome.unset_reads.empty() && strays.empty() &&
           divergences.empty() && races.empty() && observations.empty() && are_races_complete;
  }
};

enum class Indexing : std::uint8_t { off, on };

/// On the calling thread. This is what defines a launch's results and findings.
CheckedLaunch check_in_order(const simulator::Kernel& kernel, simulator::LaunchRequest request, Indexing indexing);

}  // namespace warpstep::checks
