// 9.7.6 Comparison and Selection Instructions, 9.7.7 Half Precision Comparison Instructions, and testp.
#include "core/simulator/instructions/rows.h"

namespace warpstep::simulator {
namespace {

using namespace relations;

template <class T>
Lanes<bool> compare(const Warp& warp, const Op& op) {
  const auto a = read_number<T>(warp, op, 2);
  const auto b = read_number<T>(warp, op, 3);
  return each_lane([&](U32 lane) { return (relation(a[lane], b[lane]) & op.variant) != 0; });
}

template <class T>
void set_predicate(Warp& warp, const Op& op, LaneMask lanes) {
  write(warp, op.slots[0], compare<T>(warp, op), lanes);
}

using Holds = decltype([](auto a, auto b, U32 wanted) -> U32 { return (relation(a, b) & wanted) != 0 ? 1 : 0; });

/// The same where no operand needs converting.
template <class T>
void compare_in_place(Warp& warp, const Op& op, LaneMask lanes) {
  const U32* a = warp.words(op.slots[2]);
  const U32* b = warp.words(op.slots[3]);
  const U32 wanted = op.variant;
  const auto holds = [&](U32 lane) { return Holds()(lane_of<T>(a, lane), lane_of<T>(b, lane), wanted); };
  write_as<U32>(warp.words(op.slots[0]), each_lane(holds), lanes);
}

enum class Combine : U8 { both, either, one };

/// For the long forms, `(a cmp b) op c`. They have two results: of each half of a pair, or of the comparison and its
/// opposite. setp writes them to two predicates, and set gives each a part of a value.
struct LongForm {
  U32 if_true = 0;  ///< What set writes for its first result; 0 for setp.
  Combine combine = Combine::both;
  RealTypeId source = 0;
  bool is_pair = false;
};

void write_results(Warp& warp, const Op& op, std::array<Lanes<bool>, 2> results, LaneMask lanes) {
  const auto form = options_of<LongForm>(op);
  const auto c = read<bool>(warp, op.slots[4]);
  if (!form.is_pair) results[1] = each_lane([&](U32 lane) { return !results[0][lane]; });
  for (Lanes<bool>& result : results) {
    result = each_lane([&](U32 lane) {
      const bool t = result[lane];
      return form.combine == Combine::both     ? t && c[lane]
             : form.combine == Combine::either ? t || c[lane]
                                               : t != c[lane];
    });
  }
  if (form.if_true == 0) {
    for (const std::size_t i : {0, 1}) write(warp, op.slots[i], results[i], lanes);
    return;
  }
  const auto values = each_lane([&](U32 lane) {
    return (results[0][lane] ? form.if_true : 0) | (form.is_pair && results[1][lane] ? form.if_true << 16U : 0);
  });
  write(warp, op.slots[0], values, lanes);
}

template <class T>
void compare_numbers(Warp& warp, const Op& op, LaneMask lanes) {
  write_results(warp, op, {compare<T>(warp, op)}, lanes);
}

void compare_halves(Warp& warp, const Op& op, LaneMask lanes) {
  const RealType& type = real_types[options_of<LongForm>(op).source];
  std::array<Lanes<bool>, 2> results{};
  for (U32 i = 0; i < type.count; ++i) {
    const auto a = read_element(warp, op.slots[2], type.format, i, op.flush_subnormals);
    const auto b = read_element(warp, op.slots[3], type.format, i, op.flush_subnormals);
    results[i] = each_lane([&](U32 lane) { return (relation(a[lane], b[lane]) & op.variant) != 0; });
  }
  write_results(warp, op, results, lanes);
}

/// The type of a and b is the last of `types`.
void bind_comparison(Decoder& decoder, std::size_t types, U32 if_true) {
  Op& op = decoder.op;
  const ptx::Instruction& in = decoder.in;
  const Comparison& comparison = comparison_of(in);
  allow(decoder, std::string(comparison.name) + " and or xor ftz", types);
  op.variant = comparison.relations;
  const ptx::ScalarType type = decoder.type(types - 1);
  const bool combines = in.operands.size() > 3;
  LongForm form{if_true, combines ? static_cast<Combine>(decoder.choice({"and", "or", "xor"})) : Combine::both};
  decoder.bind_float_modifiers();
  decoder.bind_pair(decoder.operand(0), 0);
  op.slots[2] = decoder.source(decoder.operand(1), type);
  op.slots[3] = decoder.source(decoder.operand(2), type);
  op.slots[4] = combines ? decoder.source(decoder.operand(3)) : decoder.constant(1);
  if (type.type_class == ptx::TypeClass::other) {
    form.source = real_type_ids(in).back();
    form.is_pair = real_types[form.source].count == 2;
    op.run = compare_halves;
  } else {
    const bool is_long = if_true != 0 || combines || decoder.operand(0).kind == ptx::OperandKind::list;
    if (!is_long) op.slots[1] = {};
    op.run = select(Numbers(), type, [&]<class T>(T) -> Handler {
      if (is_long) return compare_numbers<T>;
      const bool fits =
          decoder.fit(op.slots[0], 1) && decoder.fit(op.slots[2], sizeof(T)) && decoder.fit(op.slots[3], sizeof(T));
      if (!fits || op.flush_subnormals) return set_predicate<T>;
      op.slots[4] = decoder.constant(op.variant);
      op.formula = formula_of<Holds, U32, T, T, U32>;
      return best_copy<compare_in_place<T>>();
    });
  }
  set_options(op, form);
}

void setp(Decoder& decoder) { bind_comparison(decoder, 1, 0); }

/// True is one in a floating-point type, and all ones in an integer.
void set(Decoder& decoder) {
  const ptx::TypeClass result = decoder.type(0).type_class;
  const bool is_real = result == ptx::TypeClass::floating || result == ptx::TypeClass::other;
  const bool is_pair = decoder.in.has("f16x2") || decoder.in.has("bf16x2");
  bind_comparison(
      decoder, 2,
      is_real ? narrowed(real_types[real_type_ids(decoder.in).front()].format, 1) : low_bits(is_pair ? 16 : 32));
}

/// Moves bits, so that a NaN keeps its payload.
void selp(Decoder& decoder) {
  using Select = decltype([](auto a, auto b, bool first) { return first ? a : b; });
  decoder.bind(3, decoder.type());
  decoder.op.run = decoder.type().size == 8 ? handler_for<Select, U64, U64, U64, bool>(decoder)
                                            : handler_for<Select, U32, U32, U32, bool>(decoder);
}

void slct(Decoder& decoder) {
  using Select = decltype([](U64 a, U64 b, auto c) { return c >= 0 ? a : b; });
  allow(decoder, "ftz", 2);
  decoder.bind(3, decoder.type(0));
  decoder.bind_float_modifiers();
  decoder.op.slots[3] = decoder.source(decoder.operand(3), decoder.type(1));
  decoder.op.run = select(Types<S32, float>(), decoder.type(1),
                          []<class T>(T) -> Handler { return lanewise<Select, U64, U64, U64, T>; });
}

template <class Test>
constexpr Row test = row<Test, Floats, bool, Same>;

void testp(Decoder& decoder) {
  const std::array<Row, 6> rows = {
      test<decltype([](auto a) { return std::isfinite(a); })>,
      test<decltype([](auto a) { return std::isinf(a); })>,
      test<decltype([](auto a) { return !std::isnan(a); })>,
      test<decltype([](auto a) { return std::isnan(a); })>,
      test<decltype([](auto a) { return std::isnormal(a) || a == 0; })>,
      test<decltype([](auto a) { return std::fpclassify(a) == FP_SUBNORMAL; })>,
  };
  rows[decoder.choice({"finite", "infinite", "number", "notanumber", "normal", "subnormal"})](decoder);
}

}  // namespace

const Comparison& comparison_of(const ptx::Instruction& in) {
  static constexpr std::array<Comparison, 18> comparisons = {{
      {"eq", equal},
      {"ne", less | greater},
      {"lt", less},
      {"le", less | equal},
      {"gt", greater},
      {"ge", greater | equal},
      {"lo", less},
      {"ls", less | equal},
      {"hi", greater},
      {"hs", greater | equal},
      {"equ", equal | unordered},
      {"neu", less | greater | unordered},
      {"ltu", less | unordered},
      {"leu", less | equal | unordered},
      {"gtu", greater | unordered},
      {"geu", greater | equal | unordered},
      {"num", less | equal | greater},
      {"nan", unordered},
  }};
  const auto found = std::ranges::find_if(comparisons, [&](const Comparison& each) { return in.has(each.name); });
  if (found == comparisons.end()) throw Undecodable();
  return *found;
}

void add_comparison(OpcodeTable& table) {
  table.insert({
      {"set", set},
      {"setp", setp},
      {"selp", bare<selp>},
      {"slct", slct},
      {"testp", with<"finite infinite number notanumber normal subnormal", testp>},
  });
}

}  // namespace warpstep::simulator
