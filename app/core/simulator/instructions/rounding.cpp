#include "core/simulator/instructions/rounding.h"

#include <algorithm>

namespace warpstep::simulator {
namespace {

__extension__ using U128 = unsigned __int128;

constexpr int fraction_bits = DBL_MANT_DIG - 1;
constexpr int least_exponent = DBL_MIN_EXP - DBL_MANT_DIG;
constexpr std::uint64_t leading_one = std::uint64_t{1} << fraction_bits;
constexpr std::uint64_t exponent_field = 0x7FF;

/// `units * 2^exponent`. The last bit of `units` is also set where bits below it were lost.
struct Unrounded {
  bool is_negative = false;
  U128 units = 0;
  int exponent = 0;

  /// Makes `units`, which is not zero, this many bits wide.
  void widen_to(int width) {
    const auto high = static_cast<std::uint64_t>(units >> 64U);
    const int leading_zeros =
        high != 0 ? std::countl_zero(high) : 64 + std::countl_zero(static_cast<std::uint64_t>(units));
    const int shift = width - (128 - leading_zeros);
    units <<= shift;
    exponent -= shift;
  }
  void raise_exponent_to(int wanted) {
    const int shift = std::min(wanted - exponent, 127);
    const U128 kept = units >> shift;
    units = kept | (kept << shift != units ? 1 : 0);
    exponent = wanted;
  }
};

Unrounded split(double finite) {
  const std::uint64_t bits = to_bits(finite);
  const auto field = static_cast<int>((bits >> fraction_bits) & exponent_field);
  return {std::signbit(finite), bits % leading_one + (field != 0 ? leading_one : 0),
          std::max(field - 1, 0) + least_exponent};
}

/// Neither is zero.
Unrounded sum_of(Unrounded a, Unrounded b) {
  // This leaves room for a carry above, and for 20 bits below a product.
  constexpr int width = 126;
  a.widen_to(width);
  b.widen_to(width);
  if (a.exponent < b.exponent || (a.exponent == b.exponent && a.units < b.units)) std::swap(a, b);
  b.raise_exponent_to(a.exponent);
  a.units = a.is_negative == b.is_negative ? a.units + b.units : a.units - b.units;
  return a;
}

double rounded(Unrounded value, Rounding rounding) {
  if (value.units == 0) return rounding == Rounding::down ? -0.0 : 0.0;
  constexpr int width = 127;
  value.widen_to(width);
  const int exponent = std::max(value.exponent + width - DBL_MANT_DIG, least_exponent);
  value.raise_exponent_to(exponent - 2);
  const auto units = static_cast<std::uint64_t>(value.units / 4);
  const auto quarters = static_cast<std::uint64_t>(value.units % 4);

  const bool nearest = rounding == Rounding::nearest;
  const bool outwards = is_outwards(rounding, value.is_negative);
  const bool rounds_up = nearest ? quarters + units % 2 > 2 : outwards && quarters != 0;
  // The leading one of `units` adds to the exponent, as does a carry out of the fraction.
  const std::uint64_t field = std::min<std::uint64_t>(exponent - least_exponent, exponent_field);
  const std::uint64_t bits = field * leading_one + units + (rounds_up ? 1 : 0);
  const std::uint64_t greatest = exponent_field * leading_one - (nearest || outwards ? 0 : 1);
  const auto magnitude = from_bits<double>(std::min(bits, greatest));
  return value.is_negative ? -magnitude : magnitude;
}

/// `nearest` is `product / factor`, rounded to nearest.
double redirected_quotient(double nearest, double factor, double product, Rounding rounding) {
  // An excess too small for a double must not be lost on the side that matters.
  const Rounding careful = is_outwards(rounding, std::signbit(nearest)) ? Rounding::down : Rounding::up;
  return redirected(nearest, fused(std::abs(nearest), std::abs(factor), -std::abs(product), careful), rounding);
}

}  // namespace

double fused(double a, double b, double c, Rounding rounding) {
  if (a == 0 || b == 0 || !std::isfinite(a) || !std::isfinite(b)) return rounded_sum(a * b, c, rounding);
  if (!std::isfinite(c)) return c;
  const Unrounded left = split(a);
  const Unrounded right = split(b);
  const Unrounded product{left.is_negative != right.is_negative, left.units * right.units,
                          left.exponent + right.exponent};
  return rounded(c == 0 ? product : sum_of(product, split(c)), rounding);
}

double quotient(double a, double b, Rounding rounding) { return redirected_quotient(a / b, b, a, rounding); }

double root(double a, Rounding rounding) {
  const double nearest = std::sqrt(a);
  return redirected_quotient(nearest, nearest, a, rounding);
}

}  // namespace warpstep::simulator
