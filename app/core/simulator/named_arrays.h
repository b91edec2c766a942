// Which array each load and store indexes by name, where an address alone cannot say: a frame's arrays lie side by
// side, and all `extern __shared__` ones start at the same byte.
#pragma once

#include "core/simulator/kernel.h"

namespace warpstep::simulator {

/// These set Op::local_array and Op::extern_array where the address is plainly an array's own plus an index.
void find_local_arrays(Routine& routine);
void find_extern_arrays(const ptx::Module& module, Routine& routine);

}  // namespace warpstep::simulator
