// From a kernel's counts to the line that wastes most, and what to try there.
#pragma once

#include "core/speed/tally.h"

namespace warpstep::speed {

enum class Waste : std::uint8_t {
  none,
  uncoalesced,
  bank_conflicts,
  colliding_atomics,
  repeated_loads,
  idle_lanes,
  few_blocks
};

/// Text may put code between backticks.
struct SpeedVerdict {
  Waste waste = Waste::none;
  SourceLocation location;  ///< Unknown for `none`.
  bool is_minor = false;    ///< It is a small part of all that the kernel does.
  std::string title;
  std::string message;
  std::string fix;
};

/// As in the JSON report: "bank-conflicts".
std::string_view name_of(Waste waste);

/// The ranking is by counts, and no estimate of time.
SpeedVerdict judge(const Tally& tally, const LaunchShape& shape);

/// Whether enough are to point out.
bool has_idle_lanes(const TrafficCounts& counts);

/// "load from `in`", "store to shared `tile`"
std::string describe(const AccessCounts& access);
/// "4", "4.7"
std::string format_mean(double mean);
/// "97%". Only all is 100%, and only none is 0%.
std::string format_share(double share);

}  // namespace warpstep::speed
