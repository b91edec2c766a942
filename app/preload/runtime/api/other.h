// The functions that have no wrapper of their own. CMake writes an entry point for each, from entries.cpp.in.
#pragma once

#include <array>
#include <cstdint>

namespace warpstep::runtime {

using Word = std::uint64_t;
/// More than any function of the runtime takes on the stack. A struct this large is itself passed on the stack.
struct StackWords {
  std::array<Word, 16> words;
};

/// On a GPU, passes the call on whatever its signature: no such function takes a float. Returns a cudaError_t.
int other_call(const char* name, const std::array<Word, 6>& registers, const StackWords& stack);

/// For the libraries that use the GPU without the CUDA runtime: cuBLAS and its like, and the driver itself.
/// Stops the program on the simulator. On a GPU, passes the call on as `other_call` does, and returns its status.
int library_call(const char* name, const char* library, const std::array<Word, 6>& registers, const StackWords& stack);

}  // namespace warpstep::runtime
