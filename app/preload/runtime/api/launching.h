// What launches share with the graphs that repeat them.
#pragma once

#include "preload/runtime/call_scope.h"

namespace warpstep::runtime {

/// Copies the launch's arguments, so that it can be made later.
Node launch_node(const char* name, LaunchCall call);

}  // namespace warpstep::runtime
