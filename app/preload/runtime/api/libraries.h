// Calls into libraries that use the GPU without the CUDA runtime: cuBLAS and its like, and the driver itself.
// CMake writes the entry points; see library_entries.cpp.in.
#pragma once

#include "preload/runtime/api/other.h"

namespace warpstep::runtime {

/// Stops the program on the simulator. On a GPU, passes the call on as `other_call` does, and returns its status.
int library_call(const char* name, const char* library, const std::array<Word, 6>& registers, const StackWords& stack);

}  // namespace warpstep::runtime
