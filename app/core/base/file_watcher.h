// Notices that files may have changed, however they were saved.
#pragma once

#include <filesystem>
#include <vector>

namespace warpstep {

class FileWatcher {
 public:
  virtual ~FileWatcher() = default;
  /// In place of those before. The paths are absolute; neither the files nor their folders need exist.
  /// Returns why some cannot be watched, or nothing.
  virtual std::string watch(std::vector<std::filesystem::path> files) = 0;
  /// Whether one has been touched since the last call. It may hold what it held before.
  virtual bool take_change() = 0;
};

}  // namespace warpstep
