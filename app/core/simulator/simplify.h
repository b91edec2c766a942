// Debug PTX copies every value about and works out every address afresh. Where nobody steps, a shorter form runs.
//
// The short form keeps the routine's branches, its accesses to memory and its count of instructions, so warps take the
// same turns and observers see the same events. It only leaves out operations that compute a register from others that
// are each written once. Running those again therefore brings a frame back to what the full form would have left.
#pragma once

#include "core/simulator/decoder.h"

namespace warpstep::simulator {

/// Fills `routine.short_form`, unless the routine has a register that may be read before it is written.
void simplify(Layout& layout, Routine& routine);

}  // namespace warpstep::simulator
