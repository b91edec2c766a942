// Which allocations the program can still reach.
#pragma once

#include <set>
#include <span>

#include "core/model/step.h"

namespace warpstep::recorder {

/// Takes every aligned word for a possible pointer, so that a pointer kept in an integer or a void* is not missed.
/// The search starts from the variables among `regions`, and from `extra_roots`. `is_complete` is cleared when a region
/// whose type holds pointers was not recorded whole.
std::set<RegionId> find_reachable(std::span<const Region* const> regions, const std::vector<Address>& extra_roots,
                                  bool& is_complete);

}  // namespace warpstep::recorder
