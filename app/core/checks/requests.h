// How hardware serves one warp's request: in sectors of global memory, or in wavefronts of shared memory.
// Each address is a multiple of `size`, and those of lanes outside `lanes` may be anything.
#pragma once

#include "core/model/traffic.h"
#include "core/simulator/lanes.h"

namespace warpstep::checks {

constexpr std::uint32_t sector_size = 32;
constexpr std::uint32_t bank_count = 32;
constexpr std::uint32_t bank_width = 4;

using LaneAddresses = simulator::Lanes<std::uint64_t>;

/// Atomic operations on one address take turns, so their sector counts once for each.
Requests count_sectors(simulator::LaneMask lanes, const LaneAddresses& addresses, std::uint32_t size, MemoryUse use);

/// The first byte of each sector that a lane uses, ascending.
std::vector<std::uint64_t> sectors_of(simulator::LaneMask lanes, const LaneAddresses& addresses);

struct Wavefronts {
  Requests requests;
  simulator::Lanes<std::uint8_t> of_lane{};  ///< From 0.
  simulator::LaneMask waiting = 0;           ///< Those whose bank serves another word first.
};

/// In one wavefront each bank serves one word, to all the lanes that want it unless they are atomic. Accesses of 8
/// bytes go half a warp at a time and those of 16 a quarter; loads go twice as many at a time when the lanes pair up on
/// their addresses.
Wavefronts plan_wavefronts(simulator::LaneMask lanes, const LaneAddresses& offsets, std::uint32_t size, MemoryUse use);

}  // namespace warpstep::checks
