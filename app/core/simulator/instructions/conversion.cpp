// cvt, from 9.7.9 Data Movement and Conversion Instructions.
#include <limits>
#include <utility>

#include "core/simulator/instructions/rows.h"

namespace warpstep::simulator {
namespace {

using Convertible = Types<U8, U16, U32, U64, S8, S16, S32, S64, float, double>;

template <class To, class From>
To saturated(From value) {
  constexpr To least = std::numeric_limits<To>::min();
  constexpr To most = std::numeric_limits<To>::max();
  if constexpr (std::floating_point<From>) {
    // NaN gives zero, but only the top bit when either side is 64 bits wide.
    if (std::isnan(value)) return sizeof(To) == 8 || sizeof(From) == 8 ? To(U64{1} << (width_of<To> - 1)) : 0;
    constexpr From past_most = From(2) * From(To{1} << (std::numeric_limits<To>::digits - 1));
    return value <= From(least) ? least : value >= past_most ? most : To(value);
  } else {
    return std::cmp_less(value, least) ? least : std::cmp_greater(value, most) ? most : To(value);
  }
}

/// Between float and double, a NaN keeps its sign and the top of its payload, and becomes quiet.
template <class To, class From>
void pass_on_nans(const Lanes<From>& values, Lanes<To>& results) {
  constexpr U32 shift = DBL_MANT_DIG - FLT_MANT_DIG;
  constexpr U64 quiet_nan = std::bit_cast<BitsOf<To>>(std::numeric_limits<To>::quiet_NaN());
  for (U32 lane = 0; lane < warp_size; ++lane) {
    const U64 bits = to_bits(values[lane]);
    const U64 payload = bits & low_bits(std::numeric_limits<From>::digits - 1);
    const U64 sign = bits >> (width_of<From> - 1) << (width_of<To> - 1);
    const U64 nan = sign | quiet_nan | (sizeof(To) > sizeof(From) ? payload << shift : payload >> shift);
    results[lane] = std::isnan(values[lane]) ? from_bits<To>(nan) : results[lane];
  }
}

/// The variant is set when the value is first rounded to a whole number.
template <class To, class From>
void convert(Warp& warp, const Op& op, LaneMask lanes) {
  auto values = read_number<From>(warp, op, 1);
  if constexpr (std::floating_point<From>) {
    if (op.variant != 0) {
      values = with_direction(op.rounding, [&](auto direction) {
        return each_lane([&](U32 lane) { return whole(values[lane], direction); });
      });
    }
  }
  Lanes<To> results;
  if constexpr (std::integral<To>) {
    results = std::floating_point<From> || op.saturate
                  ? each_lane([&](U32 lane) { return saturated<To>(values[lane]); })
                  : each_lane([&](U32 lane) { return static_cast<To>(values[lane]); });
  } else if constexpr (std::integral<From>) {
    results = op.rounding == Rounding::nearest
                  ? each_lane([&](U32 lane) { return static_cast<To>(values[lane]); })
                  : each_lane([&](U32 lane) { return rounded_to<To>(values[lane], op.rounding); });
  } else if constexpr (std::same_as<To, From>) {
    results = values;
    if constexpr (std::same_as<To, double>) choose_nans(warp, op, 1, results);
  } else if constexpr (std::same_as<To, double>) {
    // Flushing is an operation in single precision, so it leaves that precision's one NaN.
    for (float& value : values) value = op.flush_subnormals && std::isnan(value) ? single_nan : value;
    std::ranges::copy(values, results.begin());
    pass_on_nans(values, results);
  } else {
    // The one way to a single-precision NaN that keeps its sign and payload.
    results = singles(op, values);
    pass_on_nans(values, results);
    apply_modifiers(op, results);
    return write(warp, op.slots[0], results, lanes);
  }
  write_number(warp, op, results, lanes);
}

template <class To, Rounding rounding>
struct ToWhole {
  To operator()(auto value) const {
    if constexpr (std::integral<To>) {
      return saturated<To>(whole(value, rounding));
    } else {
      return whole(value, rounding);
    }
  }
};

/// Null unless it is one of the usual conversions of a real number.
template <class To, class From>
const Formula* real_formula(Decoder& decoder) {
  Op& op = decoder.op;
  if (!decoder.fit(op.slots[0], sizeof(To)) || !decoder.fit(op.slots[1], sizeof(From)) || op.flush_subnormals)
    return nullptr;
  if constexpr (std::same_as<To, From>) {
    using Clamp = decltype([](From a) { return a > 0 ? std::min(a, From(1)) : From(0); });
    if (op.saturate) return op.variant == 0 ? formula_of<Clamp, To, From> : nullptr;
  }
  if constexpr (std::integral<To> || std::same_as<To, From>) {
    if (op.variant == 0) return nullptr;
    return with_direction(
        op.rounding, []<class Direction>(Direction) { return formula_of<ToWhole<To, Direction::value>, To, From>; });
  } else {
    const bool is_usual = op.variant == 0 && !op.saturate && op.rounding == Rounding::nearest;
    return is_usual ? formula_of<std::identity, To, From> : nullptr;
  }
}

void ordinary_conversion(Decoder& decoder) {
  const ptx::Instruction& in = decoder.in;
  allow(decoder, "rn rz rm rp rni rzi rmi rpi ftz sat", 2);
  decoder.bind(1, decoder.type(1));
  decoder.bind_float_modifiers();
  decoder.op.variant = in.has("rni") || in.has("rzi") || in.has("rmi") || in.has("rpi") ? 1 : 0;
  decoder.op.run = select(Convertible(), decoder.type(0), [&]<class To>(To) {
    return select(Convertible(), decoder.type(1), [&]<class From>(From) -> Handler {
      // Those that index arithmetic and mixed expressions are made of.
      if constexpr (sizeof(To) >= 4 && sizeof(From) >= 4 && std::integral<From>) {
        if (decoder.op.rounding != Rounding::nearest) return convert<To, From>;
        if (const Handler quick = vector_handler<std::identity, To, From>(decoder)) return quick;
      } else if constexpr (sizeof(To) >= 4 && sizeof(From) >= 4) {
        decoder.op.formula = real_formula<To, From>(decoder);
        return best_copy<convert<To, From>>();
      }
      return convert<To, From>;
    });
  });
}

void cvt(Decoder& decoder) { (has_narrow_type(decoder.in) ? narrow_conversion_row : ordinary_conversion)(decoder); }

}  // namespace

void add_conversion(OpcodeTable& table) { table.insert({"cvt", if_has<"pack", pack_integers_row, cvt>}); }

}  // namespace warpstep::simulator
