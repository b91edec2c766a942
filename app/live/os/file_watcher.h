// Notices that files may have changed, however they were saved, and sleeps in between.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "core/base/files.h"
#include "live/os/descriptor.h"

namespace warpstep::editing {

class FileWatcher {
 public:
  /// `on_change` is called from another thread, once the files have been left alone for a moment.
  explicit FileWatcher(std::function<void()> on_change) : on_change_(std::move(on_change)) {}

  /// In place of those before. The paths are absolute; neither the files nor their folders need exist.
  /// Returns why some cannot be watched, or nothing.
  std::string watch(std::vector<std::filesystem::path> files);
  /// Whether one has been touched since the last call. It may hold what it held before.
  bool take_change() { return has_changed_.exchange(false); }

 private:
  /// Watches the folders as they are now. The mutex is held.
  std::string arm();
  /// True when an event was about one of the files.
  bool read_events();
  void work(const std::stop_token& stop);

  std::function<void()> on_change_;
  Descriptor events_;
  Descriptor stopper_;
  std::mutex mutex_;
  std::vector<std::filesystem::path> files_;
  std::map<int, std::set<std::string>> names_;  ///< What matters in each watched folder.
  std::atomic<bool> has_changed_ = false;
  std::jthread thread_;
};

}  // namespace warpstep::editing
