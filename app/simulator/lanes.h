// A warp's 32 lanes, and masks over them.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

namespace warpstep::simulator {

constexpr std::uint32_t warp_size = 32;

/// Bit n stands for lane n.
using LaneMask = std::uint32_t;
constexpr LaneMask all_lanes = 0xFFFFFFFF;

template <class T>
using Lanes = std::array<T, warp_size>;

constexpr LaneMask lane_bit(std::uint32_t lane) { return LaneMask{1} << lane; }
constexpr bool has_lane(LaneMask mask, std::uint32_t lane) { return (mask & lane_bit(lane)) != 0; }
constexpr std::uint32_t first_lane(LaneMask mask) { return std::countr_zero(mask); }

/// Calls `visit(lane)` for each lane of `mask`, lowest first.
void for_each_lane(LaneMask mask, auto&& visit) {
  for (; mask != 0; mask &= mask - 1) visit(first_lane(mask));
}

}  // namespace warpstep::simulator
