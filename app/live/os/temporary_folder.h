// A folder for the files of one job.
#pragma once

#include <filesystem>

#include "live/os/cleanup_process.h"

namespace warpstep {

/// A new folder under the system's temporary one. It is removed with all that is in it, even if Warpstep is killed.
class TemporaryFolder {
 public:
  /// Throws UserError.
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  CleanupProcess cleanup_{path_};
};

}  // namespace warpstep
