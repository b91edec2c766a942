// Which registers a routine may read before it has written them. They are the variables declared without a value.
#pragma once

#include "core/simulator/kernel.h"

namespace warpstep::simulator {

/// `routine` has all its operations.
std::vector<Slot> find_unset_registers(const Routine& routine);

}  // namespace warpstep::simulator
