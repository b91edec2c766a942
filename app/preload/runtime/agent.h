// A thread that answers the stepper's requests while the program's own threads are stopped.
#pragma once

#include "preload/runtime/runtime.h"

namespace warpstep::runtime {

void start_agent(Runtime& runtime);

}  // namespace warpstep::runtime
