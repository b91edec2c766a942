// Turns a function of one lane's values into a handler for a warp, for each type that an instruction allows.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <concepts>
#include <tuple>

#include "core/simulator/decoder.h"
#include "core/simulator/formula.h"

namespace warpstep::simulator {

using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S8 = std::int8_t;
using S16 = std::int16_t;
using S32 = std::int32_t;
using S64 = std::int64_t;

template <class... T>
struct Types {};
using Integers = Types<U16, U32, U64, S16, S32, S64>;
using Floats = Types<float, double>;
using Numbers = Types<U16, U32, U64, S16, S32, S64, float, double>;

template <class T>
constexpr U32 width_of = 8 * sizeof(T);

constexpr U64 low_bits(U32 count) { return count >= 64 ? ~U64{0} : (U64{1} << count) - 1; }

/// Whether T is the C++ type for a PTX type. Untyped bits are taken as unsigned.
template <class T>
bool stands_for(ptx::ScalarType type) {
  using enum ptx::TypeClass;
  if (std::same_as<T, bool>) return type.type_class == predicate;
  if (type.size != sizeof(T)) return false;
  if (std::floating_point<T>) return type.type_class == floating;
  return std::is_signed_v<T> ? type.type_class == signed_integer
                             : type.type_class == unsigned_integer || type.type_class == bits;
}

/// Returns `make(T())` for the T in the list that stands for `type`.
template <class Chosen = Handler, class... T>
Chosen select(Types<T...> /*allowed*/, ptx::ScalarType type, const auto& make) {
  Chosen handler = nullptr;
  ((handler = handler == nullptr && stands_for<T>(type) ? make(T()) : handler), ...);
  if (handler == nullptr) throw Undecodable();
  return handler;
}

/// Throws Undecodable unless the instruction has `types` types that the parser knows, and each other modifier is among
/// `names`, which spaces separate. A row calls it so that a modifier it has never heard of is not ignored.
void allow(const Decoder& decoder, std::string_view names, std::size_t types = 1);

template <std::size_t size>
struct Names {
  std::array<char, size> text{};
  constexpr Names(const char (&literal)[size]) { std::copy_n(literal, size, text.begin()); }
};

/// `decode`, for the forms that have one type and no other modifiers than `names`.
template <Names names, Row decode>
void with(Decoder& decoder) {
  allow(decoder, names.text.data());
  decode(decoder);
}
template <Row decode>
constexpr Row bare = with<"", decode>;

/// `present` for the forms that have this modifier, and `absent` for the others.
template <Names modifier, Row present, Row absent>
void if_has(Decoder& decoder) {
  (decoder.in.has(modifier.text.data()) ? present : absent)(decoder);
}

/// For a handler that needs to know more than Op::variant holds. The options take the place of Op::offset.
template <class Options>
void set_options(Op& op, const Options& options) {
  static_assert(sizeof options <= sizeof op.offset);
  std::memcpy(&op.offset, &options, sizeof options);
}
template <class Options>
Options options_of(const Op& op) {
  Options options;
  std::memcpy(static_cast<void*>(&options), &op.offset, sizeof options);
  return options;
}

template <class T>
T flushed(T value) {
  if constexpr (std::floating_point<T>) {
    if (std::fpclassify(value) == FP_SUBNORMAL) return std::copysign(T(0), value);
  }
  return value;
}

/// Reads a source operand under .ftz.
template <class T>
Lanes<T> read_number(const Warp& warp, const Op& op, std::size_t slot) {
  auto values = read<T>(warp, op.slots[slot]);
  if (std::floating_point<T> && op.flush_subnormals) std::ranges::transform(values, values.begin(), flushed<T>);
  return values;
}

/// Applies .ftz and .sat to a result.
template <std::floating_point T>
void apply_modifiers(const Op& op, Lanes<T>& values) {
  if (op.flush_subnormals) std::ranges::transform(values, values.begin(), flushed<T>);
  if (op.saturate) {
    for (T& value : values) value = value > 0 ? std::min(value, T(1)) : T(0);
  }
}

/// Single-precision arithmetic makes only this NaN, which prints without a sign.
constexpr float single_nan = std::bit_cast<float>(0x7FFFFFFF);

/// The choice is made between integers. Between floats, clang drops it where it only replaces one NaN by another.
inline U32 bits_of_result(float value) {
  return std::isnan(value) ? std::bit_cast<U32>(single_nan) : std::bit_cast<U32>(value);
}

/// Writes the result of arithmetic.
template <class T>
void write_number(Warp& warp, const Op& op, Lanes<T> values, LaneMask lanes) {
  if constexpr (std::floating_point<T>) apply_modifiers(op, values);
  if constexpr (std::same_as<T, float>) {
    write(warp, op.slots[0], each_lane([&](U32 lane) { return bits_of_result(values[lane]); }), lanes);
  } else {
    write(warp, op.slots[0], values, lanes);
  }
}

/// The NaN that double-precision arithmetic makes of numbers, which prints with a sign.
constexpr U64 double_nan = 0xFFF8'0000'0000'0000;
constexpr U64 double_quiet_bit = U64{1} << 51U;

inline bool has_nan(const Lanes<double>& values) {
  // Only the magnitude of a NaN carries into the top bit. Unlike isnan, this vectorises.
  U64 past_infinity = 0;
  for (const double value : values) past_infinity |= (to_bits(value) & low_bits(63)) + low_bits(52);
  return (past_infinity >> 63U) != 0;
}

/// Gives each NaN in `results` the bits that hardware would. It passes on a double-precision source's NaN, made quiet:
/// the second source's, else the third's, else the first's; but the first's before all if the variant is set.
void choose_nans(const Warp& warp, const Op& op, std::size_t sources, Lanes<double>& results);

/// `Function` runs on idle lanes too, so it must be safe for any input.
template <class Function, class Result, class... Source>
void lanewise(Warp& warp, const Op& op, LaneMask lanes) {
  [&]<std::size_t... index>(std::index_sequence<index...>) {
    const std::tuple<Lanes<Source>...> sources{read_number<Source>(warp, op, index + 1)...};
    Lanes<Result> results;
    for (U32 lane = 0; lane < warp_size; ++lane) {
      results[lane] = static_cast<Result>(Function()(std::get<index>(sources)[lane]...));
    }
    if constexpr (std::same_as<Result, double>) choose_nans(warp, op, sizeof...(Source), results);
    write_number(warp, op, results, lanes);
  }(std::index_sequence_for<Source...>());
}

/// The same for the usual case: no modifier, and each operand as wide as its type. Nothing is copied.
template <class Function, class Result, class... Source>
void in_place(Warp& warp, const Op& op, LaneMask lanes) {
  [&]<std::size_t... index>(std::index_sequence<index...>) {
    const std::array sources = {warp.words(op.slots[index + 1])...};
    auto results = each_lane([&](U32 lane) {
      const auto result = static_cast<Result>(Function()(lane_of<Source>(sources[index], lane)...));
      if constexpr (std::same_as<Result, float>) {
        return bits_of_result(result);
      } else if constexpr (std::same_as<Result, double>) {
        return result;
      } else {
        return static_cast<WordOf<Result>>(result);
      }
    });
    if constexpr (std::same_as<Result, double>) {
      if (has_nan(results)) choose_nans(warp, op, sizeof...(Source), results);
    }
    write_as<WordOf<Result>>(warp.words(op.slots[0]), results, lanes);
  }(std::index_sequence_for<Source...>());
}

/// `in_place` with vector instructions, where the operation is bound in a way that allows it; otherwise null.
template <class Function, class Result, class... Source>
Handler vector_handler(Decoder& decoder) {
  if constexpr (sizeof(Result) == 2 || ((sizeof(Source) == 2) || ...)) {
    return nullptr;
  } else {
    Op& op = decoder.op;
    std::size_t slot = 0;
    const bool fits =
        decoder.fit(op.slots[0], sizeof(Result)) && (decoder.fit(op.slots[++slot], sizeof(Source)) && ...);
    if constexpr (sizeof...(Source) <= std::tuple_size_v<BlockOperands>) {
      if (fits && !op.saturate) op.formula = formula_of<Function, Result, Source...>;
    }
    if (!fits || op.flush_subnormals || op.saturate) return nullptr;
    if constexpr (may_have_avx2) {
      return has_avx2() ? with_avx2<in_place<Function, Result, Source...>> : nullptr;
    } else {
      return in_place<Function, Result, Source...>;
    }
  }
}

/// The handler for `d = Function(sources...)`, once the operands are bound.
template <class Function, class Result, class... Source>
Handler handler_for(Decoder& decoder) {
  const Handler quick = vector_handler<Function, Result, Source...>(decoder);
  return quick != nullptr ? quick : lanewise<Function, Result, Source...>;
}

/// Stands for the instruction's own type in a signature.
struct Same {};
template <class Declared, class T>
using Resolved = std::conditional_t<std::same_as<Declared, Same>, T, Declared>;

/// A row for `d = Function(sources...)`.
template <class Function, class Allowed, class Result, class... Source>
void row(Decoder& decoder) {
  decoder.bind(sizeof...(Source), decoder.type());
  decoder.bind_float_modifiers();
  if (decoder.op.saturate && decoder.type().type_class != ptx::TypeClass::floating) throw Undecodable();
  decoder.op.run = select(Allowed(), decoder.type(), [&]<class T>(T) {
    return handler_for<Function, Resolved<Result, T>, Resolved<Source, T>...>(decoder);
  });
}

template <class Function, class Allowed>
constexpr Row unary = row<Function, Allowed, Same, Same>;
template <class Function, class Allowed>
constexpr Row binary = row<Function, Allowed, Same, Same, Same>;
template <class Function, class Allowed>
constexpr Row ternary = row<Function, Allowed, Same, Same, Same, Same>;

}  // namespace warpstep::simulator
