// What one file of instructions takes from another.
#pragma once

#include "core/simulator/instructions/lanewise.h"
#include "core/simulator/instructions/narrow_floats.h"
#include "core/simulator/instructions/rounding.h"

namespace warpstep::simulator {

/// cvt to or from a floating-point type that is narrower than f32.
void narrow_conversion_row(Decoder& decoder);
/// add, sub, min and max of u16x2 and s16x2, and those of s32 that have .sat or .relu.
void packed_integer_row(Decoder& decoder);
/// add, sub, mul, fma, mad, div, rcp and sqrt with .rz, .rm or .rp.
void directed_row(Decoder& decoder);
/// cvt.pack
void pack_integers_row(Decoder& decoder);

/// The update of one element in `space`, which for a generic address is where it points. In global memory add.f32
/// flushes subnormals, and add.f64 leaves a NaN signalling; in shared memory neither does. Throws Undecodable.
AtomicUpdate atomic_update(const Decoder& decoder, ptx::StateSpace space = ptx::StateSpace::global);

/// The rest of an atom or a red of a vector or a b128, whose address is bound and is the operand at `address`.
void bind_wide_atomic(Decoder& decoder, std::size_t address);

/// Rounds results to single precision, in the operation's direction and under its .ftz.
inline Lanes<float> singles(const Op& op, Lanes<double> values) {
  if (op.flush_subnormals) {
    for (double& value : values) value = is_tiny(value, op.rounding) ? 0 * value : value;
  }
  return each_lane([&](U32 lane) { return single(values[lane], op.rounding); });
}

/// Two values stand in exactly one of these.
namespace relations {
constexpr U8 less = 1;
constexpr U8 equal = 2;
constexpr U8 greater = 4;
constexpr U8 unordered = 8;
}  // namespace relations

template <class T>
U32 relation(T a, T b) {
  using namespace relations;
  return a < b ? U32{less} : a == b ? U32{equal} : std::integral<T> || a > b ? U32{greater} : U32{unordered};
}

/// A NaN loses to a number, and -0 is less than +0.
template <bool wants_least, class T>
T extreme_of(T a, T b) {
  if constexpr (std::floating_point<T>) {
    if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
    if (a == b) return std::signbit(a) == wants_least ? a : b;
  }
  return (a < b) == wants_least ? a : b;
}

/// What an operator such as .lt or .geu means.
struct Comparison {
  std::string_view name;
  U8 relations = 0;  ///< The set of those for which it is true.
};

/// Throws Undecodable if no modifier names one.
const Comparison& comparison_of(const ptx::Instruction& in);

/// Of a register that holds one or two numbers of a FloatFormat.
struct RealType {
  std::string_view name;
  FloatFormat format;
  U32 count = 1;
};

constexpr std::array<RealType, 8> real_types = {{{"f32", format::f32},
                                                 {"f16", format::f16},
                                                 {"f16x2", format::f16, 2},
                                                 {"bf16", format::bf16},
                                                 {"bf16x2", format::bf16, 2},
                                                 {"tf32", format::tf32},
                                                 {"e4m3x2", format::e4m3, 2},
                                                 {"e5m2x2", format::e5m2, 2}}};
/// An index into real_types.
using RealTypeId = U8;

/// Those that an instruction names, in order. Throws Undecodable if there are none.
std::vector<RealTypeId> real_type_ids(const ptx::Instruction& in);
/// Whether it names one other than f32.
bool has_narrow_type(const ptx::Instruction& in);

/// Element 0 is the lowest.
Lanes<double> read_element(const Warp& warp, Slot slot, FloatFormat format, U32 element, bool flushes);

/// What is done to a result besides rounding it.
struct Limits {
  bool flushes = false;    ///< .ftz
  bool saturates = false;  ///< .sat
  bool rectifies = false;  ///< .relu
  bool is_finite = false;  ///< .satfinite
};
Limits limits_of(const ptx::Instruction& in);
U32 encoded(FloatFormat format, double value, Rounding rounding, Limits limits);

/// 9.7.4 Half Precision Floating Point Instructions, and those forms of min and max that f32 shares with them.
void packed_real_row(Decoder& decoder);

}  // namespace warpstep::simulator
