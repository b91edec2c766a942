// cvt to or from a floating-point type that is narrower than f32.
#include "core/simulator/instructions/rows.h"

namespace warpstep::simulator {
namespace {

/// Where only one of the two types is in real_types, `to` and `from` both name it. The variant is set when the value is
/// first rounded to a whole number.
struct Options {
  RealTypeId to = 0;
  RealTypeId from = 0;
  Limits limits;
  U8 integer_width = 0;
  bool is_signed = false;
};

constexpr U32 tf32_padding = 13;

/// The second source, if there is one, makes the lower element.
void between_reals(Warp& warp, const Op& op, LaneMask lanes) {
  auto options = options_of<Options>(op);
  const RealType& to = real_types[options.to];
  const RealType& from = real_types[options.from];
  // .ftz applies only to the side that is f32, and hardware ignores it on the way to f16.
  const bool flushes_source = options.limits.flushes && from.name == "f32" && to.name != "f16";
  options.limits.flushes &= to.name == "f32";
  const U32 padding = to.name == "tf32" ? tf32_padding : 0;
  Lanes<U32> results{};
  for (U32 i = 0; i < to.count; ++i) {
    const bool is_packed = from.count == to.count;
    const auto values =
        read_element(warp, op.slots[is_packed ? 1 : 2 - i], from.format, is_packed ? i : 0, flushes_source);
    for_each_lane(lanes, [&](U32 lane) {
      const double value = op.variant != 0 ? whole(values[lane], op.rounding) : values[lane];
      results[lane] |= encoded(to.format, value, op.rounding, options.limits) << (padding + i * to.format.width());
    });
  }
  write(warp, op.slots[0], results, lanes);
}

void to_double(Warp& warp, const Op& op, LaneMask lanes) {
  const FloatFormat format = real_types[options_of<Options>(op).from].format;
  write_number(warp, op, read_element(warp, op.slots[1], format, 0, false), lanes);
}

/// A NaN keeps its sign and the top of its payload.
void from_double(Warp& warp, const Op& op, LaneMask lanes) {
  const auto options = options_of<Options>(op);
  const FloatFormat format = real_types[options.to].format;
  const auto values = read<double>(warp, op.slots[1]);
  const auto results = each_lane([&](U32 lane) -> U32 {
    if (!std::isnan(values[lane]) || op.saturate) return encoded(format, values[lane], op.rounding, options.limits);
    const U64 top = (to_bits(values[lane]) | double_quiet_bit) >> (52 - format.fraction_bits);
    return (std::signbit(values[lane]) ? format.sign() : 0) | (top & format.nan());
  });
  write(warp, op.slots[0], results, lanes);
}

void to_integer(Warp& warp, const Op& op, LaneMask lanes) {
  const auto options = options_of<Options>(op);
  const auto values = read_element(warp, op.slots[1], real_types[options.from].format, 0, false);
  const U32 digits = options.integer_width - (options.is_signed ? 1 : 0);
  const double past_most = std::ldexp(1.0, static_cast<int>(digits));
  const auto results = each_lane([&](U32 lane) -> U64 {
    const double value = std::max(whole(values[lane], op.rounding), options.is_signed ? -past_most : 0);
    if (std::isnan(value)) return options.integer_width == 64 ? U64{1} << 63U : 0;
    if (value >= past_most) return low_bits(digits);
    return value < 0 ? static_cast<S64>(value) : static_cast<U64>(value);
  });
  write(warp, op.slots[0], results, lanes);
}

void from_integer(Warp& warp, const Op& op, LaneMask lanes) {
  const auto options = options_of<Options>(op);
  const auto words = read<U64>(warp, op.slots[1]);
  const auto results = each_lane([&](U32 lane) {
    const bool negative = options.is_signed && ((words[lane] >> (options.integer_width - 1U)) & 1U) != 0;
    U64 magnitude = (negative ? -words[lane] : words[lane]) & low_bits(options.integer_width);
    // Bits that a double cannot hold only need to show that they were there.
    if (magnitude > low_bits(53)) magnitude = (magnitude | ((magnitude & low_bits(11)) + low_bits(11))) & ~low_bits(11);
    const auto value = static_cast<double>(magnitude);
    return encoded(real_types[options.to].format, negative ? -value : value, op.rounding, options.limits);
  });
  write(warp, op.slots[0], results, lanes);
}

/// cvt.rna.tf32.f32 is done on the bits, which shows in what becomes of a NaN.
template <bool is_finite>
struct RoundTiesAway {
  U32 operator()(U32 bits) const {
    constexpr U32 unit = 1U << tf32_padding;
    const auto overflows = [&] { return (bits & format::f32.nan()) > format::f32.greatest(); };
    bits = (overflows() ? bits : bits + unit / 2) & ~(unit - 1);
    return is_finite && overflows() ? bits - unit : bits;
  }
};

}  // namespace

void narrow_conversion_row(Decoder& decoder) {
  const ptx::Instruction& in = decoder.in;
  Op& op = decoder.op;
  const bool has_unparsed_type = in.has("tf32") || in.has("e4m3x2") || in.has("e5m2x2");
  allow(decoder, "rn rna rz rm rp rni rzi rmi rpi ftz sat relu satfinite tf32 e4m3x2 e5m2x2",
        has_unparsed_type ? 1 : 2);
  const std::vector<RealTypeId> ids = real_type_ids(in);
  Options options{ids.front(), ids.back(), limits_of(in)};
  const RealType& to = real_types[options.to];
  const RealType& from = real_types[options.from];
  decoder.bind(to.count > from.count ? 2 : 1, in.types().back());
  decoder.bind_float_modifiers();
  op.variant = in.has("rni") || in.has("rzi") || in.has("rmi") || in.has("rpi") ? 1 : 0;

  if (in.has("rna")) {
    if (to.name != "tf32") throw Undecodable();
    op.run = in.has("satfinite") ? lanewise<RoundTiesAway<true>, U32, U32> : lanewise<RoundTiesAway<false>, U32, U32>;
  } else if (ids.size() == 2 && to.name == "f32" && from.name == "bf16" && !op.flush_subnormals && !op.saturate) {
    op.run = lanewise<decltype([](U32 bits) { return bits << 16U; }), U32, U32>;
  } else if (ids.size() == 2) {
    if (from.count > to.count) throw Undecodable();
    op.run = between_reals;
  } else {
    if (to.count != 1) throw Undecodable();
    const bool widens = decoder.type(1).type_class == ptx::TypeClass::other;
    const ptx::ScalarType other = decoder.type(widens ? 0 : 1);
    options.integer_width = 8 * other.size;
    options.is_signed = other.type_class == ptx::TypeClass::signed_integer;
    op.run = stands_for<double>(other) ? (widens ? to_double : from_double) : (widens ? to_integer : from_integer);
  }
  set_options(op, options);
}

}  // namespace warpstep::simulator
