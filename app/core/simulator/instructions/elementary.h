// The functions behind sin, cos, ex2, lg2 and tanh, for arguments that a float can hold.
//
// Each C library rounds these in its own way, and a replay in the browser must give the desktop's bits. So they are
// series in double precision, made of operations that IEEE 754 defines exactly. They have no branches, and vectorise.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/simulator/warp.h"

namespace warpstep::simulator::elementary {

/// The sum of `Coefficient()(n) * x^n` for n from `first` to `last`, divided by `x^first`.
template <class Coefficient, int last, int first = 0>
double series(double x) {
  constexpr double coefficient = Coefficient()(first);
  if constexpr (first == last) {
    return coefficient;
  } else {
    return coefficient + x * series<Coefficient, last, first + 1>(x);
  }
}

constexpr double factorial(int n) { return n == 0 ? 1 : n * factorial(n - 1); }

template <int step, int offset>
struct InverseFactorial {
  constexpr double operator()(int n) const { return 1 / factorial(step * n + offset); }
};
struct InverseOdd {
  constexpr double operator()(int n) const { return 1.0 / (2 * n + 1); }
};

inline double sine_of_half_turns(double half_turns) {
  const double whole = std::nearbyint(half_turns);
  const double angle = (half_turns - whole) * std::numbers::pi;
  const double sign = 1 - 2 * std::abs(whole - 2 * std::nearbyint(whole / 2));
  return sign * angle * series<InverseFactorial<2, 1>, 7>(-angle * angle);
}

/// These two lose accuracy in proportion to the argument, as hardware does, but 2^29 times later.
inline double sin(double x) { return std::copysign(1.0, x) * sine_of_half_turns(std::abs(x) * std::numbers::inv_pi); }
inline double cos(double x) { return sine_of_half_turns(std::abs(x) * std::numbers::inv_pi + 0.5); }

inline double exp2(double x) {
  constexpr double beyond_floats = 200;
  // Adding this leaves a whole number in the lowest bits, with the bias of an exponent.
  constexpr double shifter = 0x1.8p52 + 1023;
  x = x < -beyond_floats ? -beyond_floats : x;
  x = x > beyond_floats ? beyond_floats : x;
  const double shifted = x + shifter;
  const double rest = x - (shifted - shifter);
  return series<InverseFactorial<1, 0>, 10>(rest * std::numbers::ln2) * from_bits<double>(to_bits(shifted) << 52U);
}

inline double log2(double x) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  // x is 2^exponent times a significand within a factor of the square root of 2 from 1.
  const std::uint64_t field = to_bits(x * std::numbers::sqrt2) >> 52U;
  const double exponent = from_bits<double>(to_bits(0x1p52) | field) - (0x1p52 + 1023);
  const auto significand = from_bits<double>(to_bits(x) - ((field - 1023) << 52U));
  const double ratio = (significand - 1) / (significand + 1);
  const double usual = exponent + 2 * std::numbers::log2e * ratio * series<InverseOdd, 7>(ratio * ratio);
  const double unusual = x == 0 ? -infinity : x > 0 ? infinity : std::numeric_limits<double>::quiet_NaN();
  return x > 0 && x < infinity ? usual : unusual;
}

inline double tanh(double x) {
  const double magnitude = std::abs(x);
  const double grown = exp2(2 * std::numbers::log2e * magnitude);
  // Near zero, the difference would cancel.
  return std::copysign(magnitude < 0x1p-12 ? x * (1 - x * x / 3) : (grown - 1) / (grown + 1), x);
}

}  // namespace warpstep::simulator::elementary
