// Which local array each load and store indexes. A frame's arrays lie side by side, so an address alone cannot say.
#pragma once

#include "simulator/kernel.h"

namespace warpstep::simulator {

/// Sets Op::local_array where the address is plainly an array's own plus an index.
void find_local_arrays(Routine& routine);

}  // namespace warpstep::simulator
