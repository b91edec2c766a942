// Where a function's values go.
#pragma once

#include "core/ptx/module.h"

namespace warpstep::ptx {

/// Whether what the instruction at `store` writes may be worked out from what the one at `load` read. It follows the
/// straight way between the two, and says yes where it loses the trail.
bool may_feed(const Function& function, std::size_t load, std::size_t store);

}  // namespace warpstep::ptx
