// The functions that PTX declares and the driver supplies ("PTX Writer's Guide to Interoperability", System Calls).
#pragma once

#include <string>

#include "core/simulator/warp.h"

namespace warpstep::simulator {

/// Ends the launch as unsupported when `name` is not one of them.
void call_builtin(Warp& warp, const Op& op, const std::string& name, const CallSite& site, LaneMask lanes);

}  // namespace warpstep::simulator
