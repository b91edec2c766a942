// The runtime functions that have no wrapper of their own. CMake writes an entry point for each; see entries.cpp.in.
#pragma once

#include <array>
#include <cstdint>

namespace warpstep::runtime {

using Word = std::uint64_t;
/// More than any function of the runtime takes on the stack. A struct this large is itself passed on the stack.
struct StackWords {
  std::array<Word, 16> words;
};

/// Calls `function` with the arguments as they arrived.
inline int call_with(void* function, const std::array<Word, 6>& registers, const StackWords& stack) {
  using Function = int (*)(Word, Word, Word, Word, Word, Word, StackWords);
  const auto [a, b, c, d, e, f] = registers;
  return reinterpret_cast<Function>(function)(a, b, c, d, e, f, stack);
}

/// On a GPU, passes the call on whatever its signature: no such function takes a float. Returns a cudaError_t.
int other_call(const char* name, const std::array<Word, 6>& registers, const StackWords& stack);

}  // namespace warpstep::runtime
