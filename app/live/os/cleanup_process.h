// Tidies up after a Warpstep that is killed, and so runs no destructor.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

#include "live/os/descriptor.h"

namespace warpstep {

/// A small process that waits on a socket to this one. It does its job if the socket closes before it is dismissed by
/// the destructor. Where it cannot be started, nothing is tidied, and nothing else is lost.
class CleanupProcess {
 public:
  /// Removes a folder. It keeps the descriptor `lock` open, if there is one, until it has.
  explicit CleanupProcess(const std::filesystem::path& folder, int lock = -1);
  /// Kills a process group.
  explicit CleanupProcess(pid_t group);
  ~CleanupProcess();

 private:
  void start(const std::string& job, const std::string& target, int lock);

  pid_t pid_ = 0;
  Descriptor socket_;
};

}  // namespace warpstep
