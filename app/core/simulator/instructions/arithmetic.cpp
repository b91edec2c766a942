// 9.7.1 Integer Arithmetic, 9.7.2 Extended-Precision Integer Arithmetic and 9.7.3 Floating-Point Instructions.
// Approximate instructions are nearly exact, which is within their stated error but not bit for bit the hardware's.
#include "core/simulator/instructions/elementary.h"
#include "core/simulator/instructions/rows.h"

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
template <U32 dropped_bits>
struct Multiply24 {
  template <class T>
  auto operator()(T a, T b) const {
    return MultiplyWide()(T(a << 8) >> 8, T(b << 8) >> 8) >> dropped_bits;
  }
};
template <class Product>
struct Accumulate {
  template <class T, class Sum>
  auto operator()(T a, T b, Sum c) const {
    return Add()(static_cast<Sum>(Product()(a, b)), c);
  }
};
template <class Product>
struct AccumulateSaturating {
  S64 operator()(S32 a, S32 b, S32 c) const {
    return std::clamp<S64>(S64{static_cast<S32>(Product()(a, b))} + c, INT32_MIN, INT32_MAX);
  }
};
using Fused = decltype([](auto a, auto b, auto c) { return fused(a, b, c); });
using Negate = decltype([]<class T>(T a) { return -Wrapping<T>(a); });
using Absolute = decltype([]<class T>(T a) { return std::signbit(a) ? Negate()(a) : Wrapping<T>(a); });
using AbsoluteDifference =
    decltype([]<class T>(T a, T b, T c) { return Wrapping<T>(c) + Subtract()(std::max(a, b), std::min(a, b)); });

// The manual leaves integer division by zero to the machine; an H100 gives all ones.
using Divide = decltype([]<class T>(T a, T b) -> T {
  if constexpr (std::integral<T> && sizeof(T) == 4) {
    // Doubles give the quotient exactly, and unlike integers they can be divided several at a time.
    const bool negates = std::is_signed_v<T> && b == T(-1);
    const auto quotient = static_cast<T>(static_cast<double>(a) / static_cast<double>(b == 0 || negates ? 1 : b));
    return b == 0 ? T(-1) : negates ? static_cast<T>(Negate()(a)) : quotient;
  } else if constexpr (std::integral<T>) {
    if (b == 0) return T(-1);
    if (std::is_signed_v<T> && b == T(-1)) return Negate()(a);
  }
  return a / b;
});
using Remainder = decltype([]<class T>(T a, T b) -> T {
  const auto remainder = static_cast<T>(Subtract()(a, static_cast<T>(Multiply()(Divide()(a, b), b))));
  return b == 0 ? T(-1) : remainder;
});

template <bool wants_least>
struct Extreme {
  auto operator()(auto a, auto b) const { return extreme_of<wants_least>(a, b); }
};

/// div.approx multiplies by the reciprocal, and takes that as zero when it is subnormal.
using DivideQuickly =
    decltype([](float a, float b) { return std::abs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b; });

/// For .ftz; see is_tiny.
template <class Function>
struct Flushing {
  float operator()(auto... sources) const {
    const float result = Function()(sources...);
    return std::abs(result) == FLT_MIN && is_tiny(Function()(double{sources}...)) ? 0 * result : result;
  }
};

using Reciprocal = decltype([](auto a) { return 1 / a; });
using ReciprocalRoot = decltype([](double a) { return 1 / std::sqrt(a); });

/// The .approx.ftz.f64 forms, which see and make only the upper word of a double.
template <class Function>
struct OnUpperWord {
  U64 operator()(U64 a) const {
    constexpr U64 upper = 0xFFFF'FFFF'0000'0000;
    const double result = flushed(Function()(flushed(from_bits<double>(a & upper))));
    return (std::isnan(result) ? INT64_MAX : to_bits(result)) & upper;
  }
};

/// add.cc, addc, sub.cc, subc, mad.cc and madc. The variant's bit 0 takes the carry in, and bit 1 keeps the carry out.
/// Hardware subtracts by adding the complement, so a set flag means that nothing was borrowed.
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
    const bool carry_in = (op.variant & 1U) != 0 ? has_lane(warp.carry, lane) : subtracts;
    const U128 total = U128{BitsOf<T>(a[lane])} + BitsOf<T>(subtracts ? ~b[lane] : b[lane]) + (carry_in ? 1 : 0);
    carry_out |= (total >> width_of<T>) != 0 ? lane_bit(lane) : 0;
    return static_cast<T>(total);
  });
  if ((op.variant & 2U) != 0) warp.carry = (warp.carry & ~lanes) | (carry_out & lanes);
  write(warp, op.slots[0], results, lanes);
}

using Words = Types<U32, S32>;
using Narrow = Types<U16, U32, S16, S32>;
using Signed = Types<S16, S32, S64, float, double>;
using Single = Types<float>;

template <class Product, bool subtracts>
void carrying(Decoder& decoder) {
  allow(decoder, "cc hi lo");
  decoder.bind(std::is_void_v<Product> ? 2 : 3, decoder.type());
  decoder.op.variant = (decoder.in.opcode.ends_with('c') ? 1U : 0U) | (decoder.in.has("cc") ? 2U : 0U);
  decoder.op.run = select(Types<U32, U64, S32, S64>(), decoder.type(), []<class T>(T) -> Handler {
    // Only the high half of a product depends on the sign.
    return with_carry<std::conditional_t<std::same_as<Product, MultiplyHigh>, T, BitsOf<T>>, Product, subtracts>;
  });
}

template <Row decode>
constexpr Row rounded = with<"rn ftz sat", decode>;
template <Row decode>
constexpr Row approximate = with<"approx ftz", decode>;

template <Row decode>
void or_directed(Decoder& decoder) {
  (decoder.in.has("rz") || decoder.in.has("rm") || decoder.in.has("rp") ? directed_row : decode)(decoder);
}

template <Row decode>
void or_half(Decoder& decoder) {
  (has_narrow_type(decoder.in) ? packed_real_row : decode)(decoder);
}

/// Whether an add, sub, min or max is of integers in pairs, or clamps an integer result.
bool is_packed_or_clamped(const ptx::Instruction& in) {
  return in.has("s16x2") || in.has("u16x2") || (in.has("s32") && (in.has("sat") || in.has("relu")));
}

template <class Function, bool subtracts>
void additive(Decoder& decoder) {
  (is_packed_or_clamped(decoder.in) ? packed_integer_row
   : decoder.in.has("cc")           ? carrying<void, subtracts>
                                    : rounded<binary<Function, Numbers>>)(decoder);
}

template <bool wants_least>
void extreme(Decoder& decoder) {
  const ptx::Instruction& in = decoder.in;
  const bool is_elaborate = in.has("NaN") || in.has("abs") || in.operands.size() > 3;
  (is_packed_or_clamped(in) ? packed_integer_row
   : is_elaborate           ? packed_real_row
                            : with<"ftz", binary<Extreme<wants_least>, Numbers>>)(decoder);
}

void multiply(Decoder& decoder) {
  if (!decoder.in.has("wide")) {
    (decoder.in.has("hi")    ? binary<MultiplyHigh, Integers>
     : decoder.in.has("ftz") ? binary<Flushing<Multiply>, Single>
                             : binary<Multiply, Numbers>)(decoder);
    return;
  }
  decoder.bind(2, decoder.type());
  decoder.op.run = select(Narrow(), decoder.type(),
                          [&]<class T>(T) { return handler_for<MultiplyWide, Doubled<T>, T, T>(decoder); });
}

constexpr Row fuse = if_has<"ftz", ternary<Flushing<Fused>, Single>, ternary<Fused, Floats>>;

template <class Product>
void saturating(Decoder& decoder) {
  if (!decoder.in.has("hi") || !stands_for<S32>(decoder.type())) throw Undecodable();
  decoder.bind(3, decoder.type());
  decoder.op.run = lanewise<AccumulateSaturating<Product>, S32, S32, S32, S32>;
}

void multiply_add(Decoder& decoder) {
  allow(decoder, "lo hi wide cc rn ftz sat");
  const bool high = decoder.in.has("hi");
  if (decoder.in.has("cc") || decoder.in.opcode == "madc") {
    (high ? carrying<MultiplyHigh, false> : carrying<Multiply, false>)(decoder);
  } else if (decoder.type().type_class == ptx::TypeClass::floating) {
    fuse(decoder);
  } else if (decoder.in.has("sat")) {
    saturating<MultiplyHigh>(decoder);
  } else if (decoder.in.has("wide")) {
    decoder.bind(3, decoder.type());
    decoder.op.run = select(Narrow(), decoder.type(), [&]<class T>(T) {
      return handler_for<Accumulate<MultiplyWide>, Doubled<T>, T, T, Doubled<T>>(decoder);
    });
  } else {
    (high ? ternary<Accumulate<MultiplyHigh>, Integers> : ternary<Accumulate<Multiply>, Integers>)(decoder);
  }
}

constexpr Row multiply_24 = if_has<"hi", binary<Multiply24<16>, Words>, binary<Multiply24<0>, Words>>;
constexpr Row multiply_add_24 =
    if_has<"hi", ternary<Accumulate<Multiply24<16>>, Words>, ternary<Accumulate<Multiply24<0>>, Words>>;

void divide(Decoder& decoder) {
  (decoder.in.has("approx") ? binary<DivideQuickly, Single>
   : decoder.in.has("ftz")  ? binary<Flushing<Divide>, Single>
                            : binary<Divide, Numbers>)(decoder);
  decoder.op.variant = 1;  // See choose_nans.
}

template <class Function>
void reciprocal(Decoder& decoder) {
  unary<Function, Floats>(decoder);
  if (decoder.in.has("f64") && decoder.in.has("ftz")) {
    if (!decoder.in.has("approx")) throw Undecodable();
    decoder.op.flush_subnormals = false;
    decoder.op.run = handler_for<OnUpperWord<Function>, U64, U64>(decoder);
  }
}

/// Moves bits, so that a NaN keeps its payload.
void copy_sign(Decoder& decoder) {
  using CopySign = decltype([]<class T>(T a, T b) { return b ^ ((a ^ b) & ~(~T{0} >> 1U)); });
  decoder.bind(2, decoder.type());
  decoder.op.run = select(Floats(), decoder.type(),
                          [&]<class T>(T) { return handler_for<CopySign, BitsOf<T>, BitsOf<T>, BitsOf<T>>(decoder); });
}

}  // namespace

void add_arithmetic(OpcodeTable& table) {
  table.insert({
      {"add", or_directed<or_half<additive<Add, false>>>},
      {"sub", or_directed<or_half<additive<Subtract, true>>>},
      {"addc", carrying<void, false>},
      {"subc", carrying<void, true>},
      {"mul", or_directed<or_half<with<"lo hi wide rn ftz sat", multiply>>>},
      {"mul24", with<"lo hi", multiply_24>},
      {"mad", or_directed<multiply_add>},
      {"mad24", with<"lo hi sat", if_has<"sat", saturating<Multiply24<16>>, multiply_add_24>>},
      {"madc", multiply_add},
      {"fma", or_directed<or_half<rounded<fuse>>>},
      {"sad", bare<ternary<AbsoluteDifference, Integers>>},
      {"div", or_directed<with<"approx full rn ftz", divide>>},
      {"rem", bare<binary<Remainder, Integers>>},
      {"abs", or_half<with<"ftz", unary<Absolute, Signed>>>},
      {"neg", or_half<with<"ftz", unary<Negate, Signed>>>},
      {"min", or_half<extreme<true>>},
      {"max", or_half<extreme<false>>},
      {"copysign", bare<copy_sign>},
      {"rcp", or_directed<with<"approx rn ftz", reciprocal<Reciprocal>>>},
      {"sqrt", or_directed<with<"approx rn ftz", unary<decltype([](auto a) { return std::sqrt(a); }), Floats>>>},
      {"rsqrt", approximate<reciprocal<ReciprocalRoot>>},
      {"sin", approximate<unary<decltype([](float a) { return elementary::sin(a); }), Single>>},
      {"cos", approximate<unary<decltype([](float a) { return elementary::cos(a); }), Single>>},
      {"tanh", or_half<approximate<unary<decltype([](float a) { return elementary::tanh(a); }), Single>>>},
      {"lg2", approximate<unary<decltype([](float a) { return elementary::log2(a); }), Single>>},
      {"ex2", or_half<approximate<unary<decltype([](float a) { return elementary::exp2(a); }), Single>>>},
  });
}

}  // namespace warpstep::simulator
