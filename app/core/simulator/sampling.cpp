#include "core/simulator/sampling.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/simulator/instructions/elementary.h"
#include "core/simulator/instructions/narrow_floats.h"

namespace warpstep::simulator {
namespace {

constexpr std::int64_t whole_weight = Tap::whole;
constexpr std::int64_t half_weight = whole_weight / 2;
constexpr std::uint32_t cube_faces = 6;

/// One axis of one level.
class Axis {
 public:
  Axis(const Sampling& sampling, std::size_t axis, std::uint32_t size, float coordinate)
      : mode_(sampling.modes[axis]), size_(size) {
    double at = std::isnormal(coordinate) || std::isinf(coordinate) ? coordinate : 0;
    const bool repeats = mode_ == AddressMode::wrap || mode_ == AddressMode::mirror;
    if (sampling.normalizes_coordinates) {
      at = !repeats ? std::clamp(at, -2.0, 2.0) : std::isinf(at) ? 0 : std::fmod(at, 2);
      const double steps = size <= 1U << 13U ? 0x1p21 : size <= 1U << 16U ? 0x1p22 : 0x1p23;
      at = std::floor(at * steps) / steps * size;
    }
    position_ = sampling.normalizes_coordinates ? at : std::clamp(at, -2.0, size + 2.0);
  }

  /// Of the texel that holds the position. Negative for the border, as are the next.
  std::int64_t nearest() const { return inside(static_cast<std::int64_t>(std::floor(position_))); }
  /// Of the two texels whose centres lie around it.
  std::array<std::int64_t, 2> pair() const { return {inside(fixed() >> 8), inside((fixed() >> 8) + 1)}; }
  /// The second one's weight.
  std::int64_t fraction() const {
    const bool is_clamped = mode_ == AddressMode::clamp && (fixed() < 0 || fixed() > (size_ - 1) * whole_weight);
    return is_clamped ? 0 : fixed() & (whole_weight - 1);
  }

 private:
  std::int64_t fixed() const {
    return static_cast<std::int64_t>(std::floor(position_ * whole_weight + 0.5)) - half_weight;
  }

  std::int64_t inside(std::int64_t index) const {
    if (index >= 0 && index < size_) return index;
    const auto modulo = [&](std::int64_t period) { return (index % period + period) % period; };
    switch (mode_) {
      case AddressMode::wrap: return modulo(size_);
      case AddressMode::mirror: return std::min(modulo(2 * size_), 2 * size_ - 1 - modulo(2 * size_));
      case AddressMode::clamp: return index < 0 ? 0 : size_ - 1;
      default: return -1;
    }
  }

  AddressMode mode_;
  std::int64_t size_;
  double position_;
};

/// The part of `weight` that `fraction` takes. Half a step goes to it if `wins_ties`.
std::int64_t share(std::int64_t weight, std::int64_t fraction, bool wins_ties = true) {
  return (weight * fraction + half_weight - (wins_ties ? 0 : 1)) >> 8;
}

/// A lookup's place on a face of its cube. The faces count as layers.
Lookup on_cube(const Texture& texture, const Lookup& lookup) {
  const auto [x, y, z] = lookup.at;
  const std::uint32_t axis = std::abs(z) >= std::max(std::abs(x), std::abs(y)) ? 2 : std::abs(y) >= std::abs(x) ? 1 : 0;
  const std::uint32_t face = 2 * axis + (lookup.at[axis] < 0 ? 1 : 0);
  const std::array<std::array<float, 2>, cube_faces> sides = {{{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}}};
  const float scale = 1 / std::abs(lookup.at[axis]);
  const auto place = [&](float side) { return (side == 0 ? 0 : side * scale) * 0.5F + 0.5F; };
  const std::uint32_t last_cube = std::max(texture.levels[0].slices / cube_faces, 1U) - 1;
  return {{place(sides[face][0]), place(sides[face][1])}, std::min(lookup.layer, last_cube) * cube_faces + face};
}

class LevelSampler {
 public:
  LevelSampler(const Texture& texture, const TexelBox& box, const Lookup& lookup)
      : texture_(texture),
        box_(box),
        x_(texture.sampling, 0, box.width, lookup.at[0]),
        y_(texture.sampling, 1, box.height, lookup.at[1]),
        z_(texture.sampling, 2, box.slices, lookup.at[2]),
        layer_(std::min(lookup.layer, box.slices - 1)) {}

  void add_nearest(std::int64_t weight, Taps& taps) const {
    taps.add(address(x_.nearest(), y_.nearest(), is_volume() ? z_.nearest() : layer_), weight);
  }

  void add_filtered(std::int64_t weight, Taps& taps) const {
    if (!is_volume()) return add_square(weight, layer_, taps);
    const std::int64_t far = share(weight, z_.fraction(), false);
    add_square(weight - far, z_.pair()[0], taps);
    add_square(far, z_.pair()[1], taps);
  }

 private:
  bool is_volume() const { return texture_.shape == TextureShape::volume; }

  Address address(std::int64_t x, std::int64_t y, std::int64_t slice) const {
    return (x | y | slice) < 0 ? Tap::border : box_.row(y, slice) + x * texture_.format.size();
  }

  /// Any other 1D texture is a 2D one that is read at y = 0, so half of a filtered lookup may be border.
  void add_square(std::int64_t weight, std::int64_t slice, Taps& taps) const {
    const bool is_row = texture_.shape == TextureShape::row_layers;
    const auto [x0, x1] = x_.pair();
    const auto [y0, y1] = is_row ? std::array<std::int64_t, 2>{} : y_.pair();
    const std::int64_t down = is_row ? 0 : y_.fraction();
    const std::int64_t right = share(weight, x_.fraction());
    const std::int64_t lower_left = share(weight - right, down, false);
    const std::int64_t lower_right = share(right, down);
    taps.add(address(x0, y0, slice), weight - right - lower_left);
    taps.add(address(x1, y0, slice), right - lower_right);
    taps.add(address(x0, y1, slice), lower_left);
    taps.add(address(x1, y1, slice), lower_right);
  }

  const Texture& texture_;
  const TexelBox& box_;
  Axis x_;
  Axis y_;
  Axis z_;
  std::int64_t layer_;
};

/// In 256ths.
std::int64_t fixed_level(const Texture& texture, float level) {
  const Sampling& sampling = texture.sampling;
  const std::int64_t asked = in_256ths(level);
  const std::int64_t allowed = std::min<std::int64_t>(
      std::max<std::int64_t>(asked + sampling.level_bias, sampling.least_level), sampling.greatest_level);
  return std::clamp<std::int64_t>(allowed, 0, (static_cast<std::int64_t>(texture.levels.size()) - 1) * whole_weight);
}

std::int64_t as_integer(TexelFormat format, std::uint32_t bits) {
  const std::uint32_t unused = 32 - 8 * format.channel_size;
  if (format.kind != ChannelKind::signed_integer) return bits;
  return static_cast<std::int32_t>(bits << unused) >> unused;
}

std::uint32_t as_fraction(std::int64_t value, std::int64_t greatest) {
  return std::bit_cast<std::uint32_t>(std::max(static_cast<float>(value) / static_cast<float>(greatest), -1.0F));
}

/// The result has 16 bits, whatever the channel has.
std::uint32_t blend_integers(TexelFormat format, std::int64_t sum) {
  const bool is_signed = format.kind == ChannelKind::signed_integer;
  const std::int64_t wide = format.channel_size != 1 ? (sum + half_weight) >> 8
                            : is_signed              ? sum + (((sum >> 4) + (sum >> 12) + 4) >> 3)
                                                     : (sum * 257 + half_weight) >> 8;
  return as_fraction(wide, is_signed ? INT16_MAX : UINT16_MAX);
}

/// `value` as a whole number of steps of 2 to the power of `exponent`.
double in_steps(double value, int exponent, const auto& round) {
  return std::ldexp(round(std::ldexp(value, -exponent)), exponent);
}

/// Each square is summed in fixed point, aligned to its largest value. Then the same is done with the squares.
double blend_reals(FloatFormat format, const Taps& taps, std::span<const double> values) {
  constexpr std::size_t square = 4;
  const int least_exponent = 1 - format.bias();
  const auto exponent_of = [&](double value) {
    return std::isnormal(value) ? std::max(std::ilogb(value), least_exponent) : least_exponent;
  };
  std::array<double, Taps::most / square> sums{};
  const std::size_t squares = (taps.count + square - 1) / square;
  int greatest = least_exponent;
  for (std::size_t n = 0; n < squares; ++n) {
    const auto for_each_tap = [&](const auto& visit) {
      for (std::size_t i = n * square; i < std::min(taps.count, (n + 1) * square); ++i) {
        if (taps.all[i].weight != 0) visit(values[i], taps.all[i].weight);
      }
    };
    int exponent = least_exponent;
    for_each_tap([&](double value, std::uint32_t) { exponent = std::max(exponent, exponent_of(value)); });
    sums[n] = -0.0;
    for_each_tap([&](double value, std::uint32_t weight) {
      sums[n] += weight * in_steps(value, exponent - format.fraction_bits - 4, [](double x) { return std::trunc(x); });
    });
    greatest = std::max(greatest, exponent);
  }
  double total = -0.0;
  for (const double sum : std::span(sums).first(squares)) {
    total += in_steps(sum / whole_weight, ((greatest + 3) & ~3) - format.fraction_bits - 15,
                      [](double x) { return std::floor(x); });
  }
  return in_steps(total, exponent_of(total) - format.fraction_bits, [](double x) { return std::round(x); });
}

}  // namespace

std::int32_t in_256ths(float level) {
  constexpr float far = 64;
  return std::isnan(level) ? 0 : static_cast<std::int32_t>(std::clamp(level, -far, far) * whole_weight);
}

// Hardware keeps the border as one more texel.
std::uint32_t border_bits(const Texture& texture, float colour) {
  const TexelFormat format = texture.format;
  const int bits = static_cast<int>(8 * format.channel_size);
  const std::uint32_t mask = UINT32_MAX >> (32 - bits);
  if (format.kind == ChannelKind::real && bits == 16) return narrowed(format::f16, colour, Rounding::towards_zero);
  if (!texture.sampling.normalizes_values) return std::bit_cast<std::uint32_t>(colour) & mask;
  const bool is_signed = format.kind == ChannelKind::signed_integer;
  const double fraction = std::isnan(colour) ? 0 : std::clamp(colour, is_signed ? -1.0F : 0.0F, 1.0F);
  const double kept = in_steps(fraction, -bits - (is_signed ? 3 : 4), [](double x) { return std::trunc(x); });
  return std::lround(kept * (is_signed ? mask / 2 : mask)) & mask;
}

void find_taps(const Texture& texture, const Lookup& lookup, Taps& taps) {
  const bool is_cube = texture.shape == TextureShape::cube || texture.shape == TextureShape::cube_layers;
  const Lookup place = is_cube ? on_cube(texture, lookup) : lookup;
  const auto add = [&](std::int64_t level, std::int64_t weight) {
    const LevelSampler sampler(texture, texture.levels[level], place);
    if (texture.sampling.filters) return sampler.add_filtered(weight, taps);
    sampler.add_nearest(weight, taps);
    for (int i = 1; i < 4 && weight != whole_weight; ++i) taps.add(Tap::border, 0);
  };
  const std::int64_t level = lookup.level ? fixed_level(texture, *lookup.level) : 0;
  const std::int64_t fraction = level % whole_weight;
  if (!texture.sampling.filters_levels || fraction == 0) return add((level + half_weight) / whole_weight, whole_weight);
  add(level / whole_weight, whole_weight - fraction);
  add(level / whole_weight + 1, fraction);
}

void find_square(const Texture& texture, const Lookup& lookup, Taps& taps) {
  LevelSampler(texture, texture.levels[0], lookup).add_filtered(whole_weight, taps);
  for (Tap& tap : std::span(taps.all).first(taps.count)) tap.weight = whole_weight / 4;
}

// Hardware estimates the longest of the two changes and of their diagonals, without a square root.
float level_of(const Texture& texture, const Coordinates& across, const Coordinates& down) {
  const TexelBox& box = texture.levels[0];
  const auto length = [&](float of_across, float of_down) {
    Coordinates sides{};
    const std::array sizes = {box.width, box.height, box.slices};
    for (std::size_t i = 0; i < sides.size(); ++i) {
      const float side = std::abs(of_across * across[i] + of_down * down[i]) * static_cast<float>(sizes[i]);
      sides[i] = std::isnan(side) ? 0 : side;
    }
    std::ranges::sort(sides);
    return sides[2] + sides[1] * 11 / 32 + sides[0] / 4;
  };
  const float longest = std::max({length(1, 0), length(0, 1), std::max(length(1, 1), length(1, -1)) * 11 / 16});
  return static_cast<float>(elementary::log2(longest));
}

std::uint32_t converted(const Texture& texture, std::uint32_t bits) {
  const TexelFormat format = texture.format;
  if (format.kind == ChannelKind::real && format.channel_size == 2) {
    // A NaN stays signalling.
    const bool is_nan = (bits & format::f16.nan()) > format::f16.greatest() + 1;
    if (is_nan) return (bits & format::f16.sign()) << 16U | 0x7F80'0000U | (bits & 0x3FFU) << 13U;
    return std::bit_cast<std::uint32_t>(static_cast<float>(widened(format::f16, bits)));
  }
  const std::int64_t value = as_integer(format, bits);
  if (!texture.sampling.normalizes_values) return value;
  const std::uint32_t value_bits = 8 * format.channel_size - (format.kind == ChannelKind::signed_integer ? 1 : 0);
  return as_fraction(value, (std::int64_t{1} << value_bits) - 1);
}

std::uint32_t blended(const Texture& texture, const Taps& taps, std::span<const Texel> texels, std::size_t channel) {
  const TexelFormat format = texture.format;
  if (taps.count == 1) return converted(texture, texels[0][channel]);
  if (format.kind != ChannelKind::real) {
    std::int64_t sum = 0;
    for (std::size_t i = 0; i < taps.count; ++i)
      sum += taps.all[i].weight == 0 ? 0 : taps.all[i].weight * as_integer(format, texels[i][channel]);
    return blend_integers(format, sum);
  }
  const bool is_half = format.channel_size == 2;
  std::array<double, Taps::most> values{};
  for (std::size_t i = 0; i < taps.count; ++i) {
    if (taps.all[i].weight != 0)
      values[i] = std::bit_cast<float>(format::f32.flushed(converted(texture, texels[i][channel])));
  }
  const double result = blend_reals(is_half ? format::f16 : format::f32, taps, values);
  if (std::isnan(result)) return is_half ? converted(texture, format::f16.nan()) : format::f32.nan();
  return format::f32.flushed(std::bit_cast<std::uint32_t>(static_cast<float>(result)));
}

}  // namespace warpstep::simulator
