// An operation that works lane by lane, as functions of plain numbers. They serve a whole block in one call.
#pragma once

#include <cstring>
#include <limits>
#include <utility>

#include "core/simulator/vectors.h"
#include "core/simulator/warp.h"

namespace warpstep::simulator {

/// Bit n stands for warp n of a block.
using WarpMask = std::uint32_t;

/// The lanes of an operand for each warp of a block.
struct BlockOperand {
  const std::uint32_t* words = nullptr;
  std::size_t step = 0;  ///< From one warp to the next, in words. 0 if all have the same.

  const std::uint32_t* of(std::size_t warp) const { return words + warp * step; }
};
using BlockOperands = std::array<BlockOperand, 3>;

/// It needs AVX2. A real result that is not finite is not yet what hardware gives, and neither is one that .ftz would
/// change: those are for the operation's handler.
struct Formula {
  std::uint64_t (*one)(std::uint64_t, std::uint64_t, std::uint64_t) = nullptr;
  /// Returns the warps that have a result which is not finite.
  WarpMask (*many)(std::uint32_t* results, const BlockOperands& sources, WarpMask warps) = nullptr;
  std::uint8_t sources = 0;
  std::uint8_t real_size = 0;  ///< Of the result; 0 for an integer.
};

/// Finds the warps in which an operation's probe may raise a doubt.
struct Sieve {
  WarpMask (*sift)(const std::uint32_t* results, const BlockOperands& sources, WarpMask warps) = nullptr;
};

/// The top bit is set for a NaN or an infinity, whose exponent carries when one is added to it.
template <std::floating_point T>
BitsOf<T> carried_exponent(BitsOf<T> bits) {
  constexpr auto exponent = std::bit_cast<BitsOf<T>>(std::numeric_limits<T>::infinity());
  return (bits & exponent) + (exponent & ~(exponent << 1U));
}

template <class Function, class Result, class... Source>
class FormulaOf {
  using Word = WordOf<Result>;

  static Word apply(Source... sources) {
    return static_cast<Word>(to_bits(static_cast<Result>(Function()(sources...))));
  }

  template <std::size_t... index>
  [[WARPSTEP_AVX2]] static std::uint64_t one(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
    const std::array bits = {a, b, c};
    return apply(from_bits<Source>(bits[index])...);
  }

  template <std::size_t... index>
  [[WARPSTEP_AVX2]] static WarpMask many(std::uint32_t* __restrict results, const BlockOperands& sources,
                                         WarpMask warps) {
    const BlockOperands own = sources;
    WarpMask not_finite = 0;
    for (; warps != 0; warps &= warps - 1) {
      const std::size_t warp = first_lane(warps);
      const std::array rows = {own[index].of(warp)...};
      Word carried = 0;
      for (std::size_t lane = 0; lane < warp_size; ++lane) {
        const Word result = apply(lane_of<Source>(rows[index], lane)...);
        std::memcpy(results + (warp * warp_size + lane) * words_in<Word>, &result, sizeof result);
        if constexpr (std::floating_point<Result>) carried |= carried_exponent<Result>(result);
      }
      not_finite |= static_cast<WarpMask>(carried >> (8 * sizeof(Word) - 1)) << warp;
    }
    return not_finite;
  }

 public:
  static constexpr Formula formula = []<std::size_t... index>(std::index_sequence<index...>) {
    return Formula{one<index...>, many<index...>, sizeof...(Source), std::floating_point<Result> ? sizeof(Result) : 0};
  }(std::index_sequence_for<Source...>());
};

/// For `result = Function(sources...)`, where each operand is as wide as its type. Null in a build without lockstep.
template <class Function, class Result, class... Source>
constexpr const Formula* formula_of = []() -> const Formula* {
  if constexpr (may_have_avx2) {
    return &FormulaOf<Function, Result, Source...>::formula;
  } else {
    return nullptr;
  }
}();

}  // namespace warpstep::simulator
