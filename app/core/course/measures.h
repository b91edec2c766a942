// What can be counted in a run, for an exercise's limits and a lesson's prose.
#pragma once

#include <span>

#include "core/model/call.h"

namespace warpstep::course {

/// The part of a run that is counted. A launch whose traffic was not counted adds none.
struct Activity {
  std::vector<const Launch*> launches;
  std::vector<const Call*> calls;
};

struct Measure {
  std::string_view name;
  std::string_view noun;  ///< To start a sentence with.
  double (*count)(const Activity&);
  bool needs_traffic = true;
  bool is_percent = false;  ///< Cases are then averaged, not summed.

  std::string format(double amount) const;
};

std::span<const Measure> measures();
/// Null when there is none of that name.
const Measure* find_measure(std::string_view name);

}  // namespace warpstep::course
