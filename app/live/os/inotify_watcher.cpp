#include "live/os/inotify_watcher.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstring>
#include <optional>

namespace warpstep {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// An editor saves in several steps, between which the file may be missing or empty.
constexpr std::chrono::milliseconds quiet_time(150);
constexpr std::uint32_t wanted_events =
    IN_MODIFY | IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF | IN_ONLYDIR;

std::string reason(int error) {
  return error == ENOSPC || error == EMFILE ? "the system's limit on inotify is reached"
                                            : std::generic_category().message(error);
}

}  // namespace

std::string InotifyWatcher::watch(std::vector<fs::path> files) {
  const std::scoped_lock lock(mutex_);
  files_ = std::move(files);
  if (!thread_.joinable()) {
    if (files_.empty()) return "";
    events_ = Descriptor(inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
    if (events_.get() < 0) return reason(errno);
    stopper_ = Descriptor(eventfd(0, EFD_CLOEXEC));
    if (stopper_.get() < 0) return reason(errno);
    thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
  }
  return arm();
}

std::string InotifyWatcher::arm() {
  std::string problem;
  const auto old = std::exchange(names_, {});
  for (const fs::path& file : files_) {
    std::error_code ignored;
    // Saving by rename replaces the file itself, so its folder is watched; or the nearest above it that exists.
    for (fs::path path : {file, fs::weakly_canonical(file, ignored)}) {
      for (; path.has_relative_path(); path = path.parent_path()) {
        const int folder = inotify_add_watch(events_.get(), path.parent_path().c_str(), wanted_events);
        if (folder < 0 && (errno == ENOENT || errno == ENOTDIR)) continue;
        if (folder < 0) problem = reason(errno);
        if (folder >= 0) names_[folder].insert(path.filename());
        break;
      }
    }
  }
  for (const auto& [folder, names] : old) {
    if (!names_.contains(folder)) inotify_rm_watch(events_.get(), folder);
  }
  return problem;
}

bool InotifyWatcher::read_events() {
  const std::scoped_lock lock(mutex_);
  bool matters = false;
  std::array<char, 8192> bytes{};
  const ssize_t size = read(events_.get(), bytes.data(), bytes.size());
  inotify_event event{};
  for (ssize_t at = 0; at < size; at += static_cast<ssize_t>(sizeof event + event.len)) {
    std::memcpy(&event, bytes.data() + at, sizeof event);
    const auto folder = names_.find(event.wd);
    matters |= (event.mask & IN_Q_OVERFLOW) != 0 ||
               (folder != names_.end() && (event.len == 0 || folder->second.contains(&bytes[at + sizeof event])));
  }
  return matters;
}

void InotifyWatcher::work(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] { eventfd_write(stopper_.get(), 1); });
  std::optional<Clock::time_point> due;
  while (!stop.stop_requested()) {
    std::array<pollfd, 2> waits = {{{events_.get(), POLLIN}, {stopper_.get(), POLLIN}}};
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(due.value_or(Clock::now()) - Clock::now());
    poll(waits.data(), waits.size(), due ? std::max(0, static_cast<int>(left.count())) : -1);
    if (read_events()) due = Clock::now() + quiet_time;
    if (!due || Clock::now() < *due) continue;
    due.reset();
    {
      const std::scoped_lock lock(mutex_);
      arm();
    }
    has_changed_ = true;
    on_change_();
  }
}

}  // namespace warpstep
