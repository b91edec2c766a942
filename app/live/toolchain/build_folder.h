// An empty folder to compile in.
#pragma once

#include <optional>

#include "core/base/files.h"
#include "live/os/cleanup_process.h"

namespace warpstep::toolchain {

/// Its path ends up in all that nvcc makes, so a phase's result serves again only in a workspace of the same path. It
/// therefore has the first of a series of names that no other thread or process is using.
class BuildFolder {
 public:
  /// Throws UserError.
  explicit BuildFolder(const std::filesystem::path& cache);
  /// Removes it with all that is in it.
  ~BuildFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  bool claim(const std::filesystem::path& slot);

  std::filesystem::path path_;
  FileLock lock_;
  std::optional<CleanupProcess> cleanup_;
};

}  // namespace warpstep::toolchain
