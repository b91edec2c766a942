// The compiler's output as messages tied to the learner's lines.
#pragma once

#include <optional>
#include <string_view>

#include "core/model/program.h"

namespace warpstep::toolchain {

/// Reads the forms of nvcc's front end, of g++, of ptxas and of the linker. Each message appears once, though nvcc
/// compiles a file twice.
std::vector<CompilerMessage> parse_messages(std::string_view output, const Sources& sources);

/// What one kernel needs of a multiprocessor.
struct KernelResources {
  std::string symbol;
  std::uint32_t registers = 0;  ///< For each thread.
  /// Static only. Empty with -rdc=true, since the linker's figure may include what the driver reserves.
  std::optional<std::uint32_t> shared_bytes;
};

/// Reads what ptxas and nvlink print for --resource-usage.
std::vector<KernelResources> parse_resources(std::string_view output);

}  // namespace warpstep::toolchain
