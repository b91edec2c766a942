// What atom and red (9.7.13) leave in memory.
#include "core/simulator/instructions/rows.h"

namespace warpstep::simulator {
namespace {

template <class T, bool wants_least>
U64 extreme(U64 old, U64 b, U64 /*c*/) {
  return (T(old) < T(b)) == wants_least ? old : b;
}

template <class T>
U64 compare_and_swap(U64 old, U64 b, U64 c) {
  return T(old) == T(b) ? c : old;
}

template <bool flushes>
U64 add_singles(U64 old, U64 b, U64 /*c*/) {
  const auto kept = [](float value) { return flushes ? flushed(value) : value; };
  const float sum = kept(kept(from_bits<float>(old)) + kept(from_bits<float>(b)));
  return bits_of_result(sum);
}

template <bool quiets>
U64 add_doubles(U64 old, U64 b, U64 /*c*/) {
  for (const U64 source : {b, old}) {
    if (std::isnan(from_bits<double>(source))) return source | (quiets ? double_quiet_bit : 0);
  }
  const double sum = from_bits<double>(old) + from_bits<double>(b);
  return std::isnan(sum) ? double_nan : to_bits(sum);
}

/// Adds both halves of a word, which serves a lone half too.
template <const FloatFormat& format>
U64 add_halves(U64 old, U64 b, U64 /*c*/) {
  const auto sum = [&](U32 shift) {
    return narrowed(format, widened(format, old >> shift) + widened(format, b >> shift)) << shift;
  };
  return sum(0) | sum(16);
}

/// Of both halves of a word.
template <const FloatFormat& format, bool wants_least>
U64 extreme_halves(U64 old, U64 b, U64 /*c*/) {
  const auto chosen = [&](U32 shift) {
    const double held = widened(format, old >> shift);
    const double given = widened(format, b >> shift);
    return narrowed(format, extreme_of<wants_least>(held, given)) << shift;
  };
  return chosen(0) | chosen(16);
}

template <const FloatFormat& format>
AtomicUpdate extreme_of_halves(const ptx::Instruction& in) {
  return in.has("min") ? extreme_halves<format, true> : extreme_halves<format, false>;
}

AtomicUpdate addition(const Decoder& decoder, ptx::StateSpace space) {
  const ptx::Instruction& in = decoder.in;
  const bool is_shared = space == ptx::StateSpace::shared;
  if (in.has("f16") || in.has("f16x2")) return add_halves<format::f16>;
  if (in.has("bf16") || in.has("bf16x2")) return add_halves<format::bf16>;
  if (in.has("f32")) return is_shared || in.has("noftz") ? add_singles<false> : add_singles<true>;
  if (in.has("f64")) return is_shared ? add_doubles<true> : add_doubles<false>;
  return [](U64 old, U64 b, U64) { return old + b; };
}

}  // namespace

AtomicUpdate atomic_update(const Decoder& decoder, ptx::StateSpace space) {
  const ptx::Instruction& in = decoder.in;
  const ptx::ScalarType type = decoder.type();
  if (type.size > 8) throw Undecodable();
  if (in.has("add")) return addition(decoder, space);
  if (in.has("min") || in.has("max")) {
    if (in.has("f16") || in.has("f16x2")) return extreme_of_halves<format::f16>(in);
    if (in.has("bf16") || in.has("bf16x2")) return extreme_of_halves<format::bf16>(in);
    return select<AtomicUpdate>(Types<U32, S32, U64, S64>(), type,
                                [&]<class T>(T) { return in.has("min") ? extreme<T, true> : extreme<T, false>; });
  }
  if (in.has("cas")) {
    return type.size == 2 ? compare_and_swap<U16> : type.size == 4 ? compare_and_swap<U32> : compare_and_swap<U64>;
  }
  if (in.has("exch")) return [](U64, U64 b, U64) { return b; };
  if (in.has("and")) return [](U64 old, U64 b, U64) { return old & b; };
  if (in.has("or")) return [](U64 old, U64 b, U64) { return old | b; };
  if (in.has("xor")) return [](U64 old, U64 b, U64) { return old ^ b; };
  if (!stands_for<U32>(type)) throw Undecodable();
  if (in.has("inc")) return [](U64 old, U64 b, U64) { return U32(old) >= U32(b) ? 0 : old + 1; };
  if (in.has("dec")) return [](U64 old, U64 b, U64) { return U32(old) == 0 || U32(old) > U32(b) ? b : old - 1; };
  throw Undecodable();
}

}  // namespace warpstep::simulator
