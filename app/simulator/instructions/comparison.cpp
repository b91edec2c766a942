// 9.7.6 Comparison and Selection Instructions, and testp.
#include "simulator/instructions/lanewise.h"

namespace warpstep::simulator {
namespace {

// Two values stand in exactly one of four relations, so a comparison is the set of those for which it is true.
constexpr U8 less = 1;
constexpr U8 equal = 2;
constexpr U8 greater = 4;
constexpr U8 unordered = 8;

U8 relations(const Decoder& decoder) {
  static const std::map<std::string_view, U8> sets = {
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
  };
  const auto found = decoder.in.modifiers.empty() ? sets.end() : sets.find(decoder.in.modifiers[0]);
  if (found == sets.end()) throw Undecodable();
  return found->second;
}

template <class T>
Lanes<bool> compare(const Warp& warp, const Op& op) {
  const auto a = read_number<T>(warp, op, 2);
  const auto b = read_number<T>(warp, op, 3);
  return each_lane([&](U32 lane) {
    const U32 ordered =
        (a[lane] < b[lane] ? less : 0) | (a[lane] == b[lane] ? equal : 0) | (a[lane] > b[lane] ? greater : 0);
    return ((ordered != 0 ? ordered : unordered) & op.variant) != 0;
  });
}

template <class T>
void set_predicate(Warp& warp, const Op& op, LaneMask lanes) {
  write(warp, op.slots[0], compare<T>(warp, op), lanes);
}

/// The long form, `p|q = (a cmp b) op c`. The offset holds the operator: and, or, xor.
template <class T>
void set_predicates(Warp& warp, const Op& op, LaneMask lanes) {
  const auto holds = compare<T>(warp, op);
  const auto c = read<bool>(warp, op.slots[4]);
  for (const bool inverted : {false, true}) {
    const auto results = each_lane([&](U32 lane) {
      const bool t = holds[lane] != inverted;
      return op.offset == 0 ? t && c[lane] : op.offset == 1 ? t || c[lane] : t != c[lane];
    });
    write(warp, op.slots[inverted ? 1 : 0], results, lanes);
  }
}

void setp(Decoder& decoder) {
  Op& op = decoder.op;
  const bool combines = decoder.in.operands.size() > 3;
  const bool is_long = combines || decoder.operand(0).kind == ptx::OperandKind::list;
  op.variant = relations(decoder);
  op.offset = combines ? decoder.choice({"and", "or", "xor"}) : 0;
  decoder.bind_float_modifiers();
  decoder.bind_pair(decoder.operand(0), 0);
  op.slots[2] = decoder.source(decoder.operand(1), decoder.type());
  op.slots[3] = decoder.source(decoder.operand(2), decoder.type());
  op.slots[4] = combines ? decoder.source(decoder.operand(3)) : decoder.constant(1);
  op.run = select(Numbers(), decoder.type(),
                  [&]<class T>(T) -> Handler { return is_long ? set_predicates<T> : set_predicate<T>; });
}

/// Moves bits, so that a NaN keeps its payload.
void selp(Decoder& decoder) {
  using Select = decltype([](auto a, auto b, bool first) { return first ? a : b; });
  decoder.bind(3, decoder.type());
  decoder.op.run =
      decoder.type().size == 8 ? lanewise<Select, U64, U64, U64, bool> : lanewise<Select, U32, U32, U32, bool>;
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

void add_comparison(OpcodeTable& table) { table.insert({{"setp", setp}, {"selp", selp}, {"testp", testp}}); }

}  // namespace warpstep::simulator
