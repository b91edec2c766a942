// A folder of source files, in which the warpstep command is run as a student would run it.
#pragma once

#include "support/programs.h"

namespace warpstep::testing {

class Project : public Scratch {
 public:
  explicit Project(local::DeviceRequest device = local::DeviceRequest::simulator) : device_(device) {}

  /// `warpstep run`, from this folder.
  toolchain::ToolResult run(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {installation().prefix / "bin/warpstep", "run", device_flag()});
    return toolchain::run_tool(arguments, options());
  }

  std::string device_flag() const { return device_ == local::DeviceRequest::gpu ? "--device=gpu" : "--device=sim"; }
  toolchain::ToolOptions options() const {
    return {path(), {{"XDG_CACHE_HOME", installation().user_cache.parent_path()}}};
  }

 private:
  local::DeviceRequest device_;
};

MATCHER_P2(EndsWithStatus, status, words, "") {
  *result_listener << "status " << arg.status << ", output:\n" << arg.output;
  return arg.status == status && arg.output.find(words) != std::string::npos;
}

}  // namespace warpstep::testing
