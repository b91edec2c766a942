// A warp's 32 lanes, and masks over them.
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <array>
#include <bit>
#include <cstdint>
#include <new>
#include <vector>

namespace warpstep::simulator {

constexpr std::uint32_t warp_size = 32;

/// Bit n stands for lane n.
using LaneMask = std::uint32_t;
constexpr LaneMask all_lanes = 0xFFFFFFFF;

template <class T>
using Lanes = std::array<T, warp_size>;

/// The lanes of a register start a line of the processor's cache.
constexpr std::size_t row_alignment = 64;

template <class T>
struct RowAllocator {
  using value_type = T;
  T* allocate(std::size_t count) {
    return static_cast<T*>(operator new(count * sizeof(T), std::align_val_t(row_alignment)));
  }
  void deallocate(T* block, std::size_t /*count*/) { operator delete(block, std::align_val_t(row_alignment)); }
  bool operator==(const RowAllocator&) const = default;
};

/// The words of many registers.
using Rows = std::vector<std::uint32_t, RowAllocator<std::uint32_t>>;

constexpr LaneMask lane_bit(std::uint32_t lane) { return LaneMask{1} << lane; }
constexpr bool has_lane(LaneMask mask, std::uint32_t lane) { return (mask & lane_bit(lane)) != 0; }
constexpr std::uint32_t first_lane(LaneMask mask) { return std::countr_zero(mask); }

/// Calls `visit(lane)` for each lane of `mask`, lowest first.
void for_each_lane(LaneMask mask, auto&& visit) {
  for (; mask != 0; mask &= mask - 1) visit(first_lane(mask));
}

/// As for_each_lane, but a whole warp is unrolled.
void for_lanes(LaneMask lanes, auto&& visit) {
  if (lanes != all_lanes) return for_each_lane(lanes, visit);
#pragma GCC unroll 32
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) visit(lane);
}

/// Calls `visit(first, count)` for each lane that is not in `joined`, with those above it that are.
void for_each_run(LaneMask lanes, LaneMask joined, auto&& visit) {
  for_each_lane(lanes & ~joined, [&](std::uint32_t first) {
    visit(first, static_cast<std::uint32_t>(1 + std::countr_one(joined >> first >> 1U)));
  });
}

/// The array of `make(lane)`.
auto each_lane(auto&& make) {
  Lanes<decltype(make(0U))> values;
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) values[lane] = make(lane);
  return values;
}

/// The lanes whose word is zero. No compiler finds these instructions by itself; every x86-64 has them.
inline LaneMask zero_lanes(const std::uint32_t* words) {
#ifdef __SSE2__
  const auto four = [&](std::uint32_t at) { return _mm_loadu_si128(reinterpret_cast<const __m128i*>(words + at)); };
  const auto sixteen = [&](std::uint32_t at) {
    const __m128i bytes =
        _mm_packs_epi16(_mm_packs_epi32(four(at), four(at + 4)), _mm_packs_epi32(four(at + 8), four(at + 12)));
    return static_cast<LaneMask>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())));
  };
  return sixteen(0) | sixteen(16) << 16U;
#else
  LaneMask zeros = 0;
#pragma GCC unroll 32
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) zeros |= LaneMask{words[lane] == 0} << lane;
  return zeros;
#endif
}

/// All ones in the lanes of `mask`. Unlike a shift by the lane's number, this vectorises on every processor.
template <class T>
T lane_filter(LaneMask mask, std::uint32_t lane) {
  static constexpr auto bits = [] {
    Lanes<T> made{};
    for (std::uint32_t i = 0; i < warp_size; ++i) made[i] = lane_bit(i);
    return made;
  }();
  return (T{mask} & bits[lane]) == bits[lane] ? ~T{0} : 0;
}

}  // namespace warpstep::simulator
