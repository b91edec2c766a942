// Other processes: running a tool to collect what it prints, and following all that one has started.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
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
  std::function<void(std::string_view)> on_output;  ///< If it is set, it is given each piece as it comes.
};

/// `arguments[0]` is the tool's path.
ToolResult run_tool(const std::vector<std::string>& arguments, const ToolOptions& options = {});

struct ProcessTree {
  std::vector<pid_t> living;  ///< Without the root.
  std::size_t threads = 0;    ///< A process that has ended counts until it is reaped.
  std::uint64_t memory = 0;   ///< Bytes in use, as against reserved, and without the files that are mapped.
};

/// An orphan stays in the tree only if a member adopts it, as a subreaper or a namespace's first process does.
/// It stops looking once it has seen more than `max_threads`.
ProcessTree survey_processes(pid_t root, std::size_t max_threads);

/// Returns when they have ended, or have not within some seconds.
void kill_descendants(pid_t root);

}  // namespace warpstep::toolchain
