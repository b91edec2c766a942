// A folder for the files of one job.
#pragma once

#include "core/base/files.h"
#include "live/os/cleanup_process.h"

namespace warpstep {

/// A new folder under the system's temporary one. It is removed with all that is in it, even if Warpstep is killed.
class TemporaryFolder {
 public:
  /// Throws UserError.
  TemporaryFolder() = default;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_ = make_unique_folder(
      std::filesystem::absolute(environment("TMPDIR").empty() ? "/tmp" : environment("TMPDIR")), "warpstep-");
  CleanupProcess cleanup_{path_};
};

}  // namespace warpstep
