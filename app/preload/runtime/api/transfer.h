// One copy or fill, from the checks of its arguments to its place in a stream.
#pragma once

#include "preload/runtime/call_scope.h"

namespace warpstep::runtime {

struct Transfer {
  const char* name = nullptr;
  Copy copy;
  Node real;                 ///< The call for a GPU.
  std::optional<int> value;  ///< Makes it a fill.
  const void* symbol = nullptr;
  Address Copy::*symbol_side = nullptr;  ///< The end that is in `symbol`, if one is. It holds the offset.
  cudaError_t refusal = cudaSuccess;     ///< The simulator's answer, when the arguments are known to be wrong.

  /// In the null stream, waiting as CUDA's synchronous calls do.
  cudaError_t run() const;
  cudaError_t run_async(cudaStream_t stream) const { return run_or_capture(name, stream, real, node()); }
  Node node() const;
};

}  // namespace warpstep::runtime
