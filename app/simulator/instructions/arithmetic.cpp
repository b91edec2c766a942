// 9.7.1 Integer Arithmetic, 9.7.2 Extended-Precision Integer Arithmetic and 9.7.3 Floating-Point Instructions.
// Approximate instructions are computed exactly, which is within their stated error but not bit for bit the hardware's.
#include <limits>

#include "simulator/instructions/lanewise.h"

namespace warpstep::simulator {
namespace {

__extension__ using U128 = unsigned __int128;
__extension__ using S128 = __int128;

/// Integers wrap, so they are computed unsigned.
template <class T>
using Wrapping = std::conditional_t<std::floating_point<T>, T, std::conditional_t<sizeof(T) == 8, U64, U32>>;
template <class T>
using Doubled = std::conditional_t<sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, S128, U128>,
                                   std::conditional_t<sizeof(T) == 4, std::conditional_t<std::is_signed_v<T>, S64, U64>,
                                                      std::conditional_t<std::is_signed_v<T>, S32, U32>>>;

using Add = decltype([]<class T>(T a, T b) { return Wrapping<T>(a) + Wrapping<T>(b); });
using Subtract = decltype([]<class T>(T a, T b) { return Wrapping<T>(a) - Wrapping<T>(b); });
using Multiply = decltype([]<class T>(T a, T b) { return Wrapping<T>(a) * Wrapping<T>(b); });
using MultiplyWide = decltype([]<class T>(T a, T b) { return Doubled<T>(a) * Doubled<T>(b); });
using MultiplyHigh = decltype([]<class T>(T a, T b) { return MultiplyWide()(a, b) >> width_of<T>; });
using Multiply24 = decltype([]<class T>(T a, T b) { return Multiply()(T(a << 8) >> 8, T(b << 8) >> 8); });
template <class Product>
struct Accumulate {
  template <class T, class Sum>
  auto operator()(T a, T b, Sum c) const {
    return Add()(static_cast<Sum>(Product()(a, b)), c);
  }
};
using Fused = decltype([](auto a, auto b, auto c) { return std::fma(a, b, c); });
using Negate = decltype([]<class T>(T a) { return -Wrapping<T>(a); });
using Absolute = decltype([]<class T>(T a) { return std::signbit(a) ? Negate()(a) : Wrapping<T>(a); });
using AbsoluteDifference =
    decltype([]<class T>(T a, T b, T c) { return Wrapping<T>(c) + Subtract()(std::max(a, b), std::min(a, b)); });

// The manual leaves integer division by zero to the machine; an H100 gives all ones.
struct Divide {
  template <class T>
  T operator()(T a, T b) const {
    if constexpr (std::integral<T>) {
      if (b == 0) return T(-1);
      if (std::is_signed_v<T> && b == T(-1)) return Negate()(a);
    }
    return a / b;
  }
};
struct Remainder {
  template <class T>
  T operator()(T a, T b) const {
    if (b == 0) return T(-1);
    return std::is_signed_v<T> && b == T(-1) ? 0 : a % b;
  }
};

// A NaN loses to a number, and -0 is less than +0.
template <bool wants_least>
struct Extreme {
  template <class T>
  T operator()(T a, T b) const {
    if constexpr (std::floating_point<T>) {
      if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
      if (a == b) return std::signbit(a) == wants_least ? a : b;
    }
    return (a < b) == wants_least ? a : b;
  }
};

template <class Function>
void extreme(Decoder& decoder) {
  if (decoder.in.has("NaN") || decoder.in.has("xorsign") || decoder.in.has("relu")) throw Undecodable();
  binary<Function, Numbers>(decoder);
}

/// add.cc, addc, sub.cc, subc, mad.cc and madc. The variant's bit 0 takes the carry in, and bit 1 keeps the carry out.
template <class T, class Product, bool subtracts>
void with_carry(Warp& warp, const Op& op, LaneMask lanes) {
  auto a = read<T>(warp, op.slots[1]);
  auto b = read<T>(warp, op.slots[2]);
  if constexpr (!std::is_void_v<Product>) {
    a = each_lane([&](U32 lane) { return static_cast<T>(Product()(a[lane], b[lane])); });
    b = read<T>(warp, op.slots[3]);
  }
  LaneMask carry_out = 0;
  const auto results = each_lane([&](U32 lane) {
    const U128 left = BitsOf<T>(a[lane]);
    const U128 right = U128{BitsOf<T>(b[lane])} + ((op.variant & 1U) != 0 && has_lane(warp.carry, lane) ? 1 : 0);
    const U128 total = subtracts ? left - right : left + right;
    carry_out |= (total >> width_of<T>) != 0 ? lane_bit(lane) : 0;
    return static_cast<T>(total);
  });
  if ((op.variant & 2U) != 0) warp.carry = (warp.carry & ~lanes) | (carry_out & lanes);
  write(warp, op.slots[0], results, lanes);
}

template <class Product, bool subtracts>
void carrying(Decoder& decoder) {
  decoder.bind(std::is_void_v<Product> ? 2 : 3, decoder.type());
  decoder.op.variant = (decoder.in.opcode.ends_with('c') ? 1U : 0U) | (decoder.in.has("cc") ? 2U : 0U);
  decoder.op.run = select(Types<U32, U64, S32, S64>(), decoder.type(),
                          []<class T>(T) -> Handler { return with_carry<T, Product, subtracts>; });
}

template <class Function, bool subtracts>
void additive(Decoder& decoder) {
  (decoder.in.has("cc") ? carrying<void, subtracts> : binary<Function, Numbers>)(decoder);
}

using Narrow = Types<U16, U32, S16, S32>;

void multiply(Decoder& decoder) {
  if (!decoder.in.has("wide")) {
    (decoder.in.has("hi") ? binary<MultiplyHigh, Integers> : binary<Multiply, Numbers>)(decoder);
    return;
  }
  decoder.bind(2, decoder.type());
  decoder.op.run =
      select(Narrow(), decoder.type(), []<class T>(T) -> Handler { return lanewise<MultiplyWide, Doubled<T>, T, T>; });
}

void multiply_add(Decoder& decoder) {
  const bool high = decoder.in.has("hi");
  if (decoder.in.has("cc") || decoder.in.opcode == "madc") {
    (high ? carrying<MultiplyHigh, false> : carrying<Multiply, false>)(decoder);
  } else if (decoder.in.has("wide")) {
    decoder.bind(3, decoder.type());
    decoder.op.run = select(Narrow(), decoder.type(), []<class T>(T) -> Handler {
      return lanewise<Accumulate<MultiplyWide>, Doubled<T>, T, T, Doubled<T>>;
    });
  } else if (high || decoder.in.has("lo")) {
    (high ? ternary<Accumulate<MultiplyHigh>, Integers> : ternary<Accumulate<Multiply>, Integers>)(decoder);
  } else {
    ternary<Fused, Floats>(decoder);
  }
}

void multiply_24(Decoder& decoder) {
  if (!decoder.in.has("lo")) throw Undecodable();
  binary<Multiply24, Types<U32, S32>>(decoder);
}

using Signed = Types<S16, S32, S64, float, double>;
using Single = Types<float>;

}  // namespace

void add_arithmetic(OpcodeTable& table) {
  table.insert({
      {"add", additive<Add, false>},
      {"sub", additive<Subtract, true>},
      {"addc", carrying<void, false>},
      {"subc", carrying<void, true>},
      {"mul", multiply},
      {"mul24", multiply_24},
      {"mad", multiply_add},
      {"madc", multiply_add},
      {"fma", ternary<Fused, Floats>},
      {"sad", ternary<AbsoluteDifference, Integers>},
      {"div", binary<Divide, Numbers>},
      {"rem", binary<Remainder, Integers>},
      {"abs", unary<Absolute, Signed>},
      {"neg", unary<Negate, Signed>},
      {"min", extreme<Extreme<true>>},
      {"max", extreme<Extreme<false>>},
      {"copysign", binary<decltype([](auto a, auto b) { return std::copysign(b, a); }), Floats>},
      {"rcp", unary<decltype([](auto a) { return 1 / a; }), Floats>},
      {"sqrt", unary<decltype([](auto a) { return std::sqrt(a); }), Floats>},
      {"rsqrt", unary<decltype([](double a) { return 1 / std::sqrt(a); }), Floats>},
      {"sin", unary<decltype([](float a) { return std::sin(a); }), Single>},
      {"cos", unary<decltype([](float a) { return std::cos(a); }), Single>},
      {"tanh", unary<decltype([](float a) { return std::tanh(a); }), Single>},
      {"lg2", unary<decltype([](float a) { return std::log2(a); }), Single>},
      {"ex2", unary<decltype([](float a) { return std::exp2(a); }), Single>},
  });
}

}  // namespace warpstep::simulator
