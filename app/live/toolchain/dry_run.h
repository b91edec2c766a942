// What nvcc says that it would do.
#pragma once

#include "live/os/subprocess.h"

namespace warpstep::toolchain {

struct DryRun {
  std::string warnings;                          ///< nvcc's own, which come before all else.
  std::map<std::string, std::string> variables;  ///< What it adds to the environment of its commands.
  std::vector<std::string> commands;             ///< Each is for a shell. Empty when nvcc fails, or says anything else.

  /// Empty when nvcc set no such variable.
  std::string variable(const std::string& name) const;
  /// The nvcc that answered, which is not the one that was started if that is a wrapper.
  std::filesystem::path nvcc() const { return std::filesystem::path(variable("_HERE_")) / "nvcc"; }
};

/// Runs `command`, whose first word is nvcc, with --dryrun.
DryRun dry_run(std::vector<std::string> command, const ToolOptions& options = {});

}  // namespace warpstep::toolchain
