// Registers that hold one or two numbers of a FloatFormat. They are worked on as doubles, and rounded once.
#pragma once

#include "core/simulator/instructions/lanewise.h"
#include "core/simulator/instructions/narrow_floats.h"

namespace warpstep::simulator {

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
U32 encoded(FloatFormat format, double value, int rounding, Limits limits);

/// 9.7.4 Half Precision Floating Point Instructions, and those forms of min and max that f32 shares with them.
void packed_real_row(Decoder& decoder);

}  // namespace warpstep::simulator
