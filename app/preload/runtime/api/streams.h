// What host functions in streams share with the graphs that repeat them.
#pragma once

#include "preload/runtime/call_scope.h"

namespace warpstep::runtime {

/// The function runs on the calling thread, once the stream has been waited for, so it can be stepped through.
Node host_node(const char* name, cudaHostFn_t function, void* data);

}  // namespace warpstep::runtime
