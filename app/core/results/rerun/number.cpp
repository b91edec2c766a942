#include "core/results/rerun/number.h"

#include <bit>
#include <cfloat>
#include <charconv>
#include <climits>
#include <cmath>
#include <map>
#include <numbers>

#include "core/base/read_double.h"
#include "core/model/value.h"

namespace warpstep::results {
namespace {

Rank rank_of(const Type& type) {
  const bool is_unsigned = type.kind == TypeKind::unsigned_integer;
  if (type.kind == TypeKind::floating) return type.size == 4 ? Rank::single : Rank::real;
  if (type.size == 8) return is_unsigned ? Rank::uint64 : Rank::int64;
  return type.size == 4 && is_unsigned ? Rank::uint32 : Rank::int32;
}

template <class T>
std::optional<bool> order(Sign sign, T left, T right) {
  switch (sign) {
    case Sign::equal: return left == right;
    case Sign::unequal: return left != right;
    case Sign::less: return left < right;
    case Sign::at_most: return left <= right;
    case Sign::greater: return left > right;
    case Sign::at_least: return left >= right;
    default: return std::nullopt;
  }
}

// Rounding a double's sum, product or quotient to a float gives what float arithmetic gives.
Number apply_real(Sign sign, double left, double right, Rank rank) {
  switch (sign) {
    case Sign::add: return Number::of_real(left + right, rank);
    case Sign::subtract: return Number::of_real(left - right, rank);
    case Sign::multiply: return Number::of_real(left * right, rank);
    case Sign::divide: return Number::of_real(left / right, rank);
    case Sign::minimum: return Number::of_real(std::fmin(left, right), rank);
    case Sign::maximum: return Number::of_real(std::fmax(left, right), rank);
    case Sign::power: return Number::of_real(std::pow(left, right), rank);
    default: break;
  }
  if (const auto holds = order(sign, left, right)) return Number::of(*holds ? 1 : 0);
  throw Opaque();
}

template <class T>
Number apply_whole(Sign sign, T left, T right, Rank rank) {
  const auto first = static_cast<std::uint64_t>(left);
  const auto second = static_cast<std::uint64_t>(right);
  const auto made = [&](auto value) { return Number::of(static_cast<std::int64_t>(value), rank); };
  if ((sign == Sign::divide || sign == Sign::remainder) && (right == 0 || (second == UINT64_MAX && left < 1)))
    throw Opaque();
  switch (sign) {
    case Sign::add: return made(first + second);
    case Sign::subtract: return made(first - second);
    case Sign::multiply: return made(first * second);
    case Sign::divide: return made(left / right);
    case Sign::remainder: return made(left % right);
    case Sign::shift_left: return made(first << second % 64);
    case Sign::shift_right: return made(left >> second % 64);
    case Sign::bit_and: return made(first & second);
    case Sign::bit_or: return made(first | second);
    case Sign::bit_xor: return made(first ^ second);
    case Sign::minimum: return made(std::min(left, right));
    case Sign::maximum: return made(std::max(left, right));
    default: return Number::of(order(sign, left, right).value_or(false) ? 1 : 0);
  }
}

/// As the overloads of <cmath> do, or for `is_single` as `sinf` and its like do.
template <class Function, bool is_single>
Number call_math(Number value) {
  return is_single || value.rank == Rank::single
             ? Number::of_real(Function()(static_cast<float>(value.as_double())), Rank::single)
             : Number::of_real(Function()(value.as_double()));
}

template <class Function>
std::pair<MathFunction, MathFunction> both_forms(Function /*function*/) {
  return {call_math<Function, false>, call_math<Function, true>};
}

std::optional<Number> written_number(std::string text) {
  std::erase(text, '\'');
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.erase(0, 1);
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  const char* end = text.data() + text.size();
  if (!is_hexadecimal && text.find_first_of(".eE") != std::string::npos) {
    double value = 0;
    if (read_double(text.data(), end, value).ec != std::errc()) return std::nullopt;
    return Number::of_real(is_negative ? -value : value,
                           text.find_first_of("fF") != std::string::npos ? Rank::single : Rank::real);
  }
  std::uint64_t value = 0;
  const int base = is_hexadecimal ? 16 : text.starts_with('0') ? 8 : 10;
  const auto [rest, error] = std::from_chars(text.data() + (is_hexadecimal ? 2 : 0), end, value, base);
  const std::string_view suffix(rest, end);
  if (error != std::errc() || suffix.find_first_not_of("uUlL") != std::string_view::npos) return std::nullopt;
  const bool is_unsigned = suffix.find_first_of("uU") != std::string_view::npos ||
                           (is_hexadecimal && (std::bit_width(value) == 32 || std::bit_width(value) == 64));
  const bool is_long =
      suffix.find_first_of("lL") != std::string_view::npos || value > (is_unsigned ? UINT32_MAX : INT32_MAX);
  return Number::of(static_cast<std::int64_t>(is_negative ? 0 - value : value),
                    is_long ? (is_unsigned ? Rank::uint64 : Rank::int64) : (is_unsigned ? Rank::uint32 : Rank::int32));
}

}  // namespace

Number Number::of(std::int64_t value, Rank rank) {
  Number made{rank};
  made.whole = rank == Rank::int32    ? static_cast<std::int32_t>(value)
               : rank == Rank::uint32 ? value & UINT32_MAX
                                      : value;
  return made;
}

Number Number::of_real(double value, Rank rank) {
  Number made{rank};
  made.real = rank == Rank::single ? static_cast<float>(value) : value;
  return made;
}

Number Number::from_bits(std::uint64_t bits, const Type& type) {
  if (type.kind == TypeKind::floating) return of_real(real_of(bits, type.size), rank_of(type));
  const std::uint64_t unused = 64 - 8 * std::clamp<std::uint64_t>(type.size, 1, 8);
  return of(type.kind == TypeKind::unsigned_integer ? static_cast<std::int64_t>(bits << unused >> unused)
                                                    : sign_extend(bits, type.size),
            rank_of(type));
}

long double Number::exact() const {
  if (is_real()) return real;
  return rank == Rank::uint64 ? static_cast<long double>(bits()) : static_cast<long double>(whole);
}

std::uint64_t Number::bits() const {
  return rank == Rank::single ? std::bit_cast<std::uint32_t>(static_cast<float>(real))
         : is_real()          ? std::bit_cast<std::uint64_t>(real)
                              : static_cast<std::uint64_t>(whole);
}

Number Number::to(Rank wanted) const {
  if (wanted == rank) return *this;
  if (wanted >= Rank::single) return of_real(as_double(), wanted);
  if (!is_real()) return of(whole, wanted);
  // What x86 gives for a value that does not fit.
  const double limit = wanted == Rank::int32 ? 0x1p31 : 0x1p63;
  return of(static_cast<std::int64_t>(std::abs(real) < limit ? real : -limit), wanted);
}

Number Number::to(const Type& type) const {
  if (type.kind == TypeKind::boolean) return of(is_true() ? 1 : 0);
  const Number converted = to(rank_of(type));
  return type.size >= 4 ? converted : from_bits(converted.bits(), type);
}

std::optional<Sign> sign_of(std::string_view symbol) {
  using enum Sign;
  static const std::map<std::string_view, Sign> signs = {
      {"+", add},         {"-", subtract},     {"*", multiply},    {"/", divide},    {"%", remainder},
      {"<<", shift_left}, {">>", shift_right}, {"&", bit_and},     {"|", bit_or},    {"^", bit_xor},
      {"min", minimum},   {"fmin", minimum},   {"fminf", minimum}, {"max", maximum}, {"fmax", maximum},
      {"fmaxf", maximum}, {"pow", power},      {"powf", power},    {"==", equal},    {"!=", unequal},
      {"<", less},        {"<=", at_most},     {">", greater},     {">=", at_least}};
  const auto found = signs.find(symbol);
  return found == signs.end() ? std::nullopt : std::optional(found->second);
}

Number apply(Sign sign, Number left, Number right) {
  Rank rank = sign == Sign::shift_left || sign == Sign::shift_right ? left.rank : std::max(left.rank, right.rank);
  if (sign == Sign::power && rank < Rank::single) rank = Rank::real;
  left = left.to(rank);
  right = right.to(rank);
  if (rank >= Rank::single) return apply_real(sign, left.real, right.real, rank);
  return rank == Rank::uint64 ? apply_whole(sign, left.bits(), right.bits(), rank)
                              : apply_whole(sign, left.whole, right.whole, rank);
}

MathFunction math_function(std::string_view name) {
#define WARPSTEP_MATH(function) {#function, both_forms([](auto x) { return std::function(x); })}
  static const std::map<std::string_view, std::pair<MathFunction, MathFunction>> functions = {
      WARPSTEP_MATH(sqrt),  WARPSTEP_MATH(cbrt),  WARPSTEP_MATH(exp),   WARPSTEP_MATH(exp2),  WARPSTEP_MATH(log),
      WARPSTEP_MATH(log2),  WARPSTEP_MATH(log10), WARPSTEP_MATH(sin),   WARPSTEP_MATH(cos),   WARPSTEP_MATH(tan),
      WARPSTEP_MATH(atan),  WARPSTEP_MATH(tanh),  WARPSTEP_MATH(erf),   WARPSTEP_MATH(floor), WARPSTEP_MATH(ceil),
      WARPSTEP_MATH(round), WARPSTEP_MATH(trunc), WARPSTEP_MATH(isnan), WARPSTEP_MATH(isinf), WARPSTEP_MATH(isfinite)};
#undef WARPSTEP_MATH
  if (const auto found = functions.find(name); found != functions.end()) return found->second.first;
  const auto found = name.ends_with('f') ? functions.find(name.substr(0, name.size() - 1)) : functions.end();
  return found == functions.end() ? nullptr : found->second.second;
}

Number absolute(Number value) {
  if (value.is_real()) return Number::of_real(std::abs(value.real), value.rank);
  return value.exact() < 0 ? apply(Sign::subtract, Number::of(0), value) : value;
}

std::optional<Number> literal_of(std::string_view text) {
  static const std::map<std::string_view, Number> constants = {
      {"true", Number::of(1)},
      {"false", Number::of(0)},
      {"NULL", Number::of(0)},
      {"nullptr", Number::of(0)},
      {"EXIT_SUCCESS", Number::of(0)},
      {"EXIT_FAILURE", Number::of(1)},
      {"INT_MAX", Number::of(INT_MAX)},
      {"INT_MIN", Number::of(INT_MIN)},
      {"M_PI", Number::of_real(std::numbers::pi)},
      {"FLT_EPSILON", Number::of_real(FLT_EPSILON, Rank::single)},
      {"FLT_MIN", Number::of_real(FLT_MIN, Rank::single)},
      {"FLT_MAX", Number::of_real(FLT_MAX, Rank::single)},
      {"INFINITY", Number::of_real(INFINITY, Rank::single)},
      {"DBL_EPSILON", Number::of_real(DBL_EPSILON)},
      {"DBL_MIN", Number::of_real(DBL_MIN)},
      {"DBL_MAX", Number::of_real(DBL_MAX)}};
  if (const auto found = constants.find(text); found != constants.end()) return found->second;
  if (text.size() == 3 && text[0] == '\'') return Number::of(text[1]);
  return text.find_first_of("0123456789.+-") == 0 ? written_number(std::string(text)) : std::nullopt;
}

const Type* number_type_named(std::string_view name) {
  if (name == "bool") return number_type(TypeKind::boolean, 1);
  if (name == "float" || name == "double") return number_type(TypeKind::floating, name == "float" ? 4 : 8);
  static const std::map<std::string_view, std::uint64_t> sizes = {
      {"char", 1},      {"signed char", 1},   {"int8_t", 1},  {"short", 2},    {"short int", 2},
      {"int16_t", 2},   {"int", 4},           {"int32_t", 4}, {"long", 8},     {"long int", 8},
      {"long long", 8}, {"long long int", 8}, {"int64_t", 8}, {"ptrdiff_t", 8}};
  if (name == "size_t") name = "ulong";
  if (name == "unsigned") name = "uint";
  const bool is_unsigned = name.starts_with('u');
  const auto found = sizes.find(name.substr(name.starts_with("unsigned ") ? 9 : is_unsigned ? 1 : 0));
  return found == sizes.end()
             ? nullptr
             : number_type(is_unsigned ? TypeKind::unsigned_integer : TypeKind::signed_integer, found->second);
}

}  // namespace warpstep::results
