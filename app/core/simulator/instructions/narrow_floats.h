// The floating-point formats that are narrower than float (5.2.3 Alternate Floating-Point Data Formats).
#pragma once

#include <cstdint>

#include "core/simulator/kernel.h"

namespace warpstep::simulator {

struct FloatFormat {
  int exponent_bits = 0;
  int fraction_bits = 0;
  bool has_infinity = true;  ///< If not, the top exponent holds numbers too, and only all ones is NaN.

  constexpr std::uint32_t width() const { return 1 + exponent_bits + fraction_bits; }
  constexpr std::uint32_t sign() const { return 1U << (width() - 1); }
  /// The NaN that hardware makes.
  constexpr std::uint32_t nan() const { return sign() - 1; }
  constexpr std::uint32_t least_normal() const { return 1U << fraction_bits; }
  constexpr std::uint32_t greatest() const { return nan() - (has_infinity ? least_normal() : 1); }
  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr std::uint32_t flushed(std::uint32_t bits) const {
    return (bits & nan()) < least_normal() ? bits & sign() : bits;
  }
};

namespace format {
constexpr FloatFormat f32{8, 23};
constexpr FloatFormat f16{5, 10};
constexpr FloatFormat bf16{8, 7};
constexpr FloatFormat tf32{8, 10};  ///< A register holds it in its upper 19 bits.
constexpr FloatFormat e4m3{4, 3, false};
constexpr FloatFormat e5m2{5, 2};
}  // namespace format

/// Exact; a NaN keeps its sign and payload, and becomes quiet. Bits above the format's width are ignored.
double widened(FloatFormat format, std::uint64_t bits);

/// Rounds once. A format with no infinity overflows to its greatest.
std::uint32_t narrowed(FloatFormat format, double value, Rounding rounding = Rounding::nearest);

}  // namespace warpstep::simulator
