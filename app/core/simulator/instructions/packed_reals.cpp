// Registers that hold one or two numbers of a FloatFormat. They are worked on as doubles, and rounded once.
#include "core/simulator/instructions/elementary.h"
#include "core/simulator/instructions/rows.h"

namespace warpstep::simulator {
namespace {

struct Options {
  RealTypeId type = 0;
  U8 sources = 0;
  Limits limits;
  bool keeps_nan = false;      ///< .NaN
  bool of_magnitudes = false;  ///< .abs, which with two sources comes with .xorsign
};

template <bool wants_least>
double extreme(double a, double b, double c, Options options) {
  const auto choose = [&](double x, double y) {
    if (std::isnan(x) || std::isnan(y)) return std::isnan(x) == options.keeps_nan ? x : y;
    if (options.of_magnitudes)
      return wants_least ? std::min(std::abs(x), std::abs(y)) : std::max(std::abs(x), std::abs(y));
    return (x == y ? std::signbit(x) : x < y) == wants_least ? x : y;
  };
  const double result = options.sources == 3 ? choose(choose(a, b), c) : choose(a, b);
  if (!options.of_magnitudes) return result;
  return std::copysign(result, options.sources == 2 && std::signbit(a) != std::signbit(b) ? -1 : 1);
}

struct Operation {
  std::string_view opcode;
  std::string_view modifiers;
  U8 sources;
  double (*compute)(double a, double b, double c, Options options);
};

// A product of these formats is exact in a double. A sum may not be, but it has over twice their precision, so rounding
// it twice does no harm; that does not hold for a sum with a product.
constexpr std::array<Operation, 12> operations = {{
    {"add", "rn ftz sat", 2, [](double a, double b, double, Options) { return a + b; }},
    {"sub", "rn ftz sat", 2, [](double a, double b, double, Options) { return a - b; }},
    {"mul", "rn ftz sat", 2, [](double a, double b, double, Options) { return a * b; }},
    {"fma", "rn ftz sat relu", 3, [](double a, double b, double c, Options) { return sticky_sum(a * b, c); }},
    {"neg", "ftz", 1, [](double a, double, double, Options) { return -a; }},
    {"abs", "ftz", 1, [](double a, double, double, Options) { return std::abs(a); }},
    {"min", "ftz NaN xorsign abs", 2, extreme<true>},
    {"max", "ftz NaN xorsign abs", 2, extreme<false>},
    {"min", "ftz NaN abs", 3, extreme<true>},
    {"max", "ftz NaN abs", 3, extreme<false>},
    {"ex2", "approx ftz", 1, [](double a, double, double, Options) { return elementary::exp2(a); }},
    {"tanh", "approx", 1, [](double a, double, double, Options) { return elementary::tanh(a); }},
}};

/// The variant is an index into `operations`.
void on_elements(Warp& warp, const Op& op, LaneMask lanes) {
  const auto options = options_of<Options>(op);
  const RealType& type = real_types[options.type];
  Lanes<U32> results{};
  for (U32 element = 0; element < type.count; ++element) {
    std::array<Lanes<double>, 3> in{};
    for (U32 i = 0; i < options.sources; ++i) {
      in[i] = read_element(warp, op.slots[1 + i], type.format, element, options.limits.flushes);
    }
    for_each_lane(lanes, [&](U32 lane) {
      const double value = operations[op.variant].compute(in[0][lane], in[1][lane], in[2][lane], options);
      results[lane] |= encoded(type.format, value, Rounding::nearest, options.limits)
                       << (element * type.format.width());
    });
  }
  write(warp, op.slots[0], results, lanes);
}

}  // namespace

std::vector<RealTypeId> real_type_ids(const ptx::Instruction& in) {
  std::vector<RealTypeId> ids;
  for (const std::string& modifier : in.modifiers) {
    const auto found = std::ranges::find(real_types, modifier, &RealType::name);
    if (found != real_types.end()) ids.push_back(found - real_types.begin());
  }
  if (ids.empty()) throw Undecodable();
  return ids;
}

bool has_narrow_type(const ptx::Instruction& in) {
  return std::any_of(real_types.begin() + 1, real_types.end(), [&](const RealType& type) { return in.has(type.name); });
}

Lanes<double> read_element(const Warp& warp, Slot slot, FloatFormat format, U32 element, bool flushes) {
  const auto words = read<U32>(warp, slot);
  return each_lane([&](U32 lane) {
    const U32 bits = words[lane] >> (element * format.width());
    return widened(format, flushes ? format.flushed(bits) : bits);
  });
}

Limits limits_of(const ptx::Instruction& in) {
  return {in.has("ftz"), in.has("sat"), in.has("relu"), in.has("satfinite")};
}

U32 encoded(FloatFormat format, double value, Rounding rounding, Limits limits) {
  if (limits.saturates) value = value > 0 ? std::min(value, 1.0) : 0;
  if (limits.rectifies && value <= 0) value = 0;
  const U32 bits = narrowed(format, value, rounding);
  if (limits.is_finite && !std::isnan(value) && (bits & format.nan()) > format.greatest()) return bits - 1;
  // The rule of is_tiny.
  const bool is_flushed =
      limits.flushes && (narrowed(format, 2 * value, rounding) & format.nan()) < 2 * format.least_normal();
  return is_flushed ? bits & format.sign() : bits;
}

void packed_real_row(Decoder& decoder) {
  const ptx::Instruction& in = decoder.in;
  const auto operation = std::ranges::find_if(operations, [&](const Operation& each) {
    return each.opcode == in.opcode && each.sources + 1U == in.operands.size();
  });
  if (operation == operations.end()) throw Undecodable();
  allow(decoder, operation->modifiers);
  if (operation->sources == 2 && in.has("abs") != in.has("xorsign")) throw Undecodable();
  decoder.bind(operation->sources, decoder.type());
  decoder.op.variant = operation - operations.begin();
  set_options(decoder.op,
              Options{real_type_ids(in).front(), operation->sources, limits_of(in), in.has("NaN"), in.has("abs")});
  decoder.op.run = on_elements;
}

}  // namespace warpstep::simulator
