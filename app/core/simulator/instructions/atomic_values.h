// What atom and red (9.7.13) leave in memory.
#pragma once

#include "core/simulator/decoder.h"

namespace warpstep::simulator {

/// Bits in, bits out. Bits above the width of the instruction's type are ignored in the arguments, and mean nothing in
/// the result. Only cas uses `c`.
using AtomicUpdate = std::uint64_t (*)(std::uint64_t old, std::uint64_t b, std::uint64_t c);

/// The update of one element in `space`, which for a generic address is where it points. In global memory add.f32
/// flushes subnormals, and add.f64 leaves a NaN signalling; in shared memory neither does. Throws Undecodable.
AtomicUpdate atomic_update(const Decoder& decoder, ptx::StateSpace space = ptx::StateSpace::global);

}  // namespace warpstep::simulator
