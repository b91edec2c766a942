// nvcc's debug information says nothing when a `bool` takes the result of a comparison, and leaves out a variable that
// only ever does. This finds those assignments again, from the source.
#pragma once

#include "core/replay/replay.h"

namespace warpstep::replay {

void add_flags(const Replay& replay, const ptx::Function& function, std::vector<ptx::SourceVariable>& variables);

}  // namespace warpstep::replay
