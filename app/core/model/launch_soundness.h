// What the rest of Warpstep takes for granted of a launch. One that comes from a learner's process, which may have
// written over anything, or from a file, is held to it here.
#pragma once

#include <stdexcept>

#include "core/model/call.h"

namespace warpstep {

/// Its text says what no run could have made.
class Unsound : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// From here up, addresses and ids are the simulator's own.
constexpr Address address_limit = Address{1} << 56U;
constexpr RegionId id_limit = RegionId{1} << 60U;
constexpr std::uint64_t max_region_size = std::uint64_t{1} << 47U;
/// Lines are kept to this, so that adding to one cannot overflow.
constexpr int max_line = 1 << 30;

/// These throw Unsound. What an odd program might have made is trimmed.
void require(bool holds, const char* problem);
void require_distinct(std::vector<RegionId> ids);
void make_sound(Launch& launch);

}  // namespace warpstep
