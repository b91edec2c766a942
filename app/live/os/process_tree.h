// A process with all that it has started, as /proc shows it.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <vector>

namespace warpstep::toolchain {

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
