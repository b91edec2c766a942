// What copies and fills share with the graphs that repeat them.
#pragma once

#include "preload/runtime/call_scope.h"

namespace warpstep::runtime {

Node copy_node(const char* name, const cudaMemcpy3DParms& parameters);
Node copy_node(const char* name, void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);
Node fill_node(const char* name, void* target, std::size_t pitch, int value, std::size_t width, std::size_t rows);

}  // namespace warpstep::runtime
