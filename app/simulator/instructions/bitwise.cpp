// 9.7.8 Logic and Shift Instructions, the bit-field instructions of 9.7.1, and prmt.
#include "simulator/instructions/lanewise.h"

namespace warpstep::simulator {
namespace {

using Bits = Types<U16, U32, U64>;
using Logical = Types<bool, U16, U32, U64>;
using Words = Types<U32, U64>;
using SignedOrNot = Types<U32, U64, S32, S64>;

using Not = decltype([]<class T>(T a) { return std::same_as<T, bool> ? U64(!a) : ~U64(a); });
// Shift amounts clamp to the width.
using ShiftLeft = decltype([]<class T>(T a, U32 by) { return by >= width_of<T> ? 0 : U64(a) << by; });
using ShiftRight = decltype([]<class T>(T a, U32 by) -> T {
  return std::is_signed_v<T> || by < width_of<T> ? a >> std::min(by, width_of<T> - 1) : 0;
});

template <bool left, bool clamps>
struct Funnel {
  U64 operator()(U32 low, U32 high, U32 by) const {
    const U64 both = U64{high} << 32U | low;
    by = clamps ? std::min(by, 32U) : by % 32;
    return left ? (both << by) >> 32U : both >> by;
  }
};

void funnel(Decoder& decoder) {
  using Word = Types<U32>;
  const std::array<Row, 4> rows = {ternary<Funnel<true, true>, Word>, ternary<Funnel<true, false>, Word>,
                                   ternary<Funnel<false, true>, Word>, ternary<Funnel<false, false>, Word>};
  rows[2U * decoder.choice({"l", "r"}) + decoder.choice({"clamp", "wrap"})](decoder);
}

constexpr U64 low_bits(U32 count) { return count >= 64 ? ~U64{0} : (U64{1} << count) - 1; }

struct ExtractField {
  template <class T>
  U64 operator()(T a, U32 position, U32 length) const {
    position &= 0xFFU;
    length &= 0xFFU;
    if (length == 0) return 0;
    const U64 field = static_cast<U64>(ShiftRight()(a, position));
    const bool negative = std::is_signed_v<T> && ((field >> (std::min(length, 64U) - 1)) & 1U) != 0;
    return negative ? field | ~low_bits(length) : field & low_bits(length);
  }
};

struct InsertField {
  U64 operator()(U64 field, U64 into, U32 position, U32 length) const {
    position &= 0xFFU;
    const U64 mask = ShiftLeft()(low_bits(length & 0xFFU), position);
    return (into & ~mask) | (ShiftLeft()(field, position) & mask);
  }
};

struct Reverse {
  template <class T>
  T operator()(T a) const {
    T reversed = 0;
    for (U32 bit = 0; bit < width_of<T>; ++bit) reversed = reversed << 1U | ((a >> bit) & 1U);
    return reversed;
  }
};

template <bool as_shift>
struct FindHighest {
  template <class T>
  U32 operator()(T a) const {
    const auto bits = static_cast<BitsOf<T>>(std::signbit(a) ? ~a : a);
    if (bits == 0) return UINT32_MAX;
    return as_shift ? std::countl_zero(bits) : std::bit_width(bits) - 1;
  }
};

void find_highest(Decoder& decoder) {
  (decoder.in.has("shiftamt") ? row<FindHighest<true>, SignedOrNot, U32, Same>
                              : row<FindHighest<false>, SignedOrNot, U32, Same>)(decoder);
}

struct Permute {
  U32 operator()(U32 low, U32 high, U32 selectors) const {
    const U64 bytes = U64{high} << 32U | low;
    U32 result = 0;
    for (U32 i = 0; i < 4; ++i, selectors >>= 4U) {
      U32 byte = (bytes >> (8 * (selectors & 7U))) & 0xFFU;
      if ((selectors & 8U) != 0) byte = byte >= 0x80 ? 0xFF : 0;
      result |= byte << (8 * i);
    }
    return result;
  }
};

void permute(Decoder& decoder) {
  if (decoder.in.modifiers.size() != 1) throw Undecodable();
  ternary<Permute, Types<U32>>(decoder);
}

struct LookUp {
  U32 operator()(U32 a, U32 b, U32 c, U32 truth_table) const {
    U32 result = 0;
    for (U32 i = 0; i < 8; ++i) {
      if (((truth_table >> i) & 1U) == 0) continue;
      result |= ((i & 4U) != 0 ? a : ~a) & ((i & 2U) != 0 ? b : ~b) & ((i & 1U) != 0 ? c : ~c);
    }
    return result;
  }
};

}  // namespace

void add_bitwise(OpcodeTable& table) {
  table.insert({
      {"and", binary<std::bit_and<>, Logical>},
      {"or", binary<std::bit_or<>, Logical>},
      {"xor", binary<std::bit_xor<>, Logical>},
      {"not", unary<Not, Logical>},
      {"cnot", unary<std::logical_not<>, Bits>},
      {"lop3", row<LookUp, Types<U32>, U32, U32, U32, U32, U32>},
      {"shl", row<ShiftLeft, Bits, Same, Same, U32>},
      {"shr", row<ShiftRight, Integers, Same, Same, U32>},
      {"shf", funnel},
      {"popc", row<decltype([](auto a) { return std::popcount(a); }), Words, U32, Same>},
      {"clz", row<decltype([](auto a) { return std::countl_zero(a); }), Words, U32, Same>},
      {"bfind", find_highest},
      {"brev", unary<Reverse, Words>},
      {"bfe", row<ExtractField, SignedOrNot, Same, Same, U32, U32>},
      {"bfi", row<InsertField, Words, Same, Same, Same, U32, U32>},
      {"prmt", permute},
  });
}

}  // namespace warpstep::simulator
