// A FileWatcher that sleeps until Linux reports a change.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "core/base/file_watcher.h"
#include "core/base/files.h"
#include "live/os/descriptor.h"

namespace warpstep {

class InotifyWatcher : public FileWatcher {
 public:
  /// `on_change` is called from another thread, once the files have been left alone for a moment.
  explicit InotifyWatcher(std::function<void()> on_change) : on_change_(std::move(on_change)) {}

  std::string watch(std::vector<std::filesystem::path> files) override;
  bool take_change() override { return has_changed_.exchange(false); }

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

}  // namespace warpstep
