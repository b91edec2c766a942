// Words taken as several small integers: 9.7.18.2 SIMD Video Instructions, dp4a, dp2a, cvt.pack and the 16x2 types.
#pragma once

#include "core/simulator/decoder.h"

namespace warpstep::simulator {

/// add, sub, min and max of u16x2 and s16x2, and those of s32 that have .sat or .relu.
void packed_integer_row(Decoder& decoder);
/// cvt.pack
void pack_integers_row(Decoder& decoder);

}  // namespace warpstep::simulator
