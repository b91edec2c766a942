// A launch's traffic, gathered by the learner's source lines.
#pragma once

#include <map>

#include "core/model/traffic.h"
#include "core/replay/replay.h"

namespace warpstep::speed {

struct LineCounts {
  TrafficCounts counts;
  /// A global one's `variable` is the kernel's parameter that points into its allocation, if one does.
  std::vector<AccessCounts> accesses;

  /// The index of the access that wastes most. There must be one.
  std::size_t worst_access() const;
};

struct Tally {
  /// Library code counts at the line that called it. What no line of the learner's led to is in `total` alone.
  std::map<SourceLocation, LineCounts> lines;
  TrafficCounts total;
  std::uint64_t warps = 0;
  std::uint64_t bytes_read = 0;  ///< As in Traffic.
  std::uint64_t bytes_written = 0;

  /// Adds a launch.
  void add(const Traffic& traffic, const Launch& launch, const Sources& sources);
};

struct KindCounts {
  bool is_shared = false;
  MemoryUse use = MemoryUse::load;
  Requests requests;
};

/// The kinds of request that were made: loads, then stores, then atomics.
std::vector<KindCounts> kinds_in(const TrafficCounts& counts);
/// "global load"
std::string name_of(bool is_shared, MemoryUse use);

inline std::uint64_t excess(const Requests& requests) { return requests.pieces - requests.ideal_pieces; }
/// Whether requests are far enough from their ideal to point out.
inline bool is_wasteful(const Requests& requests) { return 2 * requests.pieces > 3 * requests.ideal_pieces; }
/// 0 when there are none.
double pieces_per_request(const Requests& requests);
double ideal_per_request(const Requests& requests);
/// Of 32 lanes, from 0 to 1.
double active_share(const TrafficCounts& counts);

/// Counts by replaying. `on_progress` gets the counts so far, and the share of blocks that are done, a few times a
/// second. Throws replay::Stopped.
Traffic count_traffic(const replay::Replay& replay, const std::stop_token& stop,
                      const std::function<void(Traffic, double)>& on_progress = {});

/// Why `launch.traffic` is missing or not whole, as a clause; empty when it is whole.
std::string why_uncounted(const Launch& launch);

}  // namespace warpstep::speed
