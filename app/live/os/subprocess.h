// Runs a tool and collects what it prints.
#pragma once

#include <filesystem>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

namespace warpstep::toolchain {

struct ToolResult {
  int status = 0;      ///< 128 plus the signal, if one ended it.
  std::string output;  ///< Both streams, up to 4 MiB.
};

struct ToolOptions {
  std::filesystem::path directory = ".";
  std::map<std::string, std::string> environment;
  std::stop_token stop;  ///< Kills the tool and all that it started.
  std::filesystem::path input = "/dev/null";
  /// For each of its processes.
  std::uint64_t max_memory = UINT64_MAX;
  std::uint64_t max_cpu_seconds = UINT64_MAX;
};

/// `arguments[0]` is the tool's path.
ToolResult run_tool(const std::vector<std::string>& arguments, const ToolOptions& options = {});

}  // namespace warpstep::toolchain
