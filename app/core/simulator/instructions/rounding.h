// Arithmetic in each of IEEE 754's rounding directions, on a processor that only rounds to nearest.
// The sign and the payload of a NaN that these return are unspecified.
#pragma once

#include <cfloat>
#include <cmath>
#include <concepts>

#include "core/simulator/warp.h"

namespace warpstep::simulator {

/// Whether it takes an inexact number of this sign away from zero, however small the difference is.
constexpr bool is_outwards(Rounding rounding, bool is_negative) {
  return rounding == (is_negative ? Rounding::down : Rounding::up);
}

/// `a + b` with its last bit set if it is inexact, so that narrowing it rounds as the exact sum would.
inline double sticky_sum(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  const double error = (a - (sum - from_b)) + (b - from_b);
  // The error of a sum that is not finite is a NaN.
  const std::uint64_t inexact = std::abs(error) > 0 ? 1 : 0;
  const std::uint64_t too_large = ((to_bits(error) ^ to_bits(sum)) >> 63U) & inexact;
  return from_bits<double>((to_bits(sum) - too_large) | inexact);
}

/// The same, with the sign that this direction gives to a sum that cancels.
inline double sticky_sum(double a, double b, Rounding rounding) {
  const double sign = rounding == Rounding::down ? -1 : 1;
  return sign * sticky_sum(sign * a, sign * b);
}

/// Turns a result that was rounded to nearest into that of another direction. `excess` is positive if that rounding
/// increased the magnitude, and negative if it decreased it.
template <std::floating_point T>
T redirected(T nearest, double excess, Rounding rounding) {
  if (rounding == Rounding::nearest) return nearest;
  const BitsOf<T> too_small = excess < 0 ? 1 : 0;
  const BitsOf<T> too_large = excess > 0 ? 1 : 0;
  const auto bits = std::bit_cast<BitsOf<T>>(nearest);
  const bool is_negative = (bits >> (8 * sizeof(T) - 1)) != 0;
  return std::bit_cast<T>(is_outwards(rounding, is_negative) ? bits + too_small : bits - too_large);
}

/// Rounds to single precision.
inline float single(double value, Rounding rounding) {
  const auto nearest = static_cast<float>(value);
  return redirected(nearest, std::abs(double{nearest}) - std::abs(value), rounding);
}

inline double rounded_sum(double a, double b, Rounding rounding) {
  const double nearest = rounding == Rounding::down ? -(-a - b) : a + b;
  const bool is_ordered = std::abs(a) >= std::abs(b);
  const double added = (nearest - (is_ordered ? a : b)) - (is_ordered ? b : a);
  return redirected(nearest, added * std::copysign(1.0, nearest), rounding);
}

/// Whether .ftz flushes a single-precision result. Hardware first rounds as if there were no least exponent, so it
/// flushes some results that the processor, rounding among the coarser subnormals, takes up to the least normal number.
inline bool is_tiny(double result, Rounding rounding = Rounding::nearest) {
  return std::abs(single(2 * result, rounding)) < 2 * FLT_MIN;
}

/// Rounds to a whole number.
template <std::floating_point T>
T whole(T value, Rounding rounding) {
  switch (rounding) {
    case Rounding::towards_zero: return std::trunc(value);
    case Rounding::down: return std::floor(value);
    case Rounding::up: return std::ceil(value);
    default: return std::nearbyint(value);
  }
}

/// `a * b + c`, `a / b` and the square root, each rounded once. They are worked out with integers, which is slow.
double fused(double a, double b, double c, Rounding rounding);
double quotient(double a, double b, Rounding rounding);
double root(double a, Rounding rounding);

/// `a * b + c`, rounded once to nearest. WebAssembly has no instruction for it, and its C library's is slow.
template <std::floating_point T>
T fused(T a, T b, T c) {
  if constexpr (may_have_avx2) {
    return std::fma(a, b, c);
  } else if constexpr (std::same_as<T, float>) {
    return static_cast<float>(sticky_sum(double{a} * b, c));
  } else {
    return fused(a, b, c, Rounding::nearest);
  }
}

/// Converts an integer.
template <std::floating_point T, std::integral Integer>
T rounded_to(Integer value, Rounding rounding) {
  using Wide = std::conditional_t<std::is_signed_v<Integer>, std::int64_t, std::uint64_t>;
  const auto high = static_cast<double>(Wide{value} >> 32U);
  const auto low = static_cast<double>(static_cast<std::uint32_t>(value));
  if constexpr (std::same_as<T, float>) {
    return single(sticky_sum(high * 0x1p32, low), rounding);
  } else {
    return rounded_sum(high * 0x1p32, low, rounding);
  }
}

/// Returns `make(direction)`, where the type of `direction` holds `rounding` as its `value`.
auto with_direction(Rounding rounding, const auto& make) {
  switch (rounding) {
    case Rounding::towards_zero: return make(std::integral_constant<Rounding, Rounding::towards_zero>());
    case Rounding::down: return make(std::integral_constant<Rounding, Rounding::down>());
    case Rounding::up: return make(std::integral_constant<Rounding, Rounding::up>());
    default: return make(std::integral_constant<Rounding, Rounding::nearest>());
  }
}

}  // namespace warpstep::simulator
