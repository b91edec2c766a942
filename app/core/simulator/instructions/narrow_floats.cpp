#include "core/simulator/instructions/narrow_floats.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/simulator/instructions/rounding.h"

namespace warpstep::simulator {
namespace {

/// For an exponent in the range of normal doubles.
double power_of_two(int exponent) { return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U); }

}  // namespace

double widened(FloatFormat format, std::uint64_t bits) {
  const std::uint32_t magnitude = bits & format.nan();
  const int exponent = std::max(static_cast<int>(magnitude >> format.fraction_bits), 1);
  const int units = static_cast<int>(magnitude) - ((exponent - 1) << format.fraction_bits);
  double value = units * power_of_two(exponent - format.bias() - format.fraction_bits);
  if (magnitude > format.greatest()) {
    const std::uint64_t payload = std::uint64_t{magnitude % format.least_normal()} << (52 - format.fraction_bits);
    value = payload == 0 ? INFINITY : std::bit_cast<double>(0x7FF8'0000'0000'0000 | payload);
  }
  return (bits & format.sign()) != 0 ? -value : value;
}

std::uint32_t narrowed(FloatFormat format, double value, Rounding rounding) {
  if (std::isnan(value)) return format.nan();
  const std::uint32_t sign = std::signbit(value) ? format.sign() : 0;
  const std::uint32_t overflow = format.greatest() + (format.has_infinity ? 1 : 0);
  if (std::isinf(value)) return sign | overflow;

  const double magnitude = std::abs(value);
  const int exponent =
      std::max(static_cast<int>(std::bit_cast<std::uint64_t>(magnitude) >> 52U) - 1023, 1 - format.bias());
  const double scaled = magnitude * power_of_two(format.fraction_bits - exponent);
  const auto units = static_cast<std::int32_t>(scaled);
  const double rest = scaled - units;

  const bool nearest = rounding == Rounding::nearest;
  const bool outwards = is_outwards(rounding, sign != 0);
  const bool rounds_up = nearest ? rest > 0.5 || (rest == 0.5 && units % 2 != 0) : outwards && rest > 0;
  // The leading one of `units` adds to the exponent, as does a carry out of the fraction.
  const std::int64_t bits =
      (std::int64_t{exponent + format.bias() - 1} << format.fraction_bits) + units + (rounds_up ? 1 : 0);
  return sign | std::min<std::int64_t>(bits, nearest || outwards ? overflow : format.greatest());
}

}  // namespace warpstep::simulator
