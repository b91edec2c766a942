// Compiles one file by running nvcc's phases side by side, and leaving out those whose input is as it was before.
#pragma once

#include <future>

#include "live/os/subprocess.h"
#include "live/toolchain/phase_store.h"

namespace warpstep::toolchain {

struct PhaseReuse {
  PhaseStore store;
  /// Differs when a tool does, or the environment that it reads. It is not needed until the file is preprocessed.
  std::shared_future<std::string> tools;
};

/// `command` is an `nvcc -c -MD`. This makes the code and data that it would, and gives its status and its output. nvcc
/// itself does the work if it is a wrapper, or its phases are not the usual ones, or one of them crashes.
ToolResult compile_in_phases(const std::vector<std::string>& command, const ToolOptions& options,
                             const PhaseReuse& reuse);

}  // namespace warpstep::toolchain
