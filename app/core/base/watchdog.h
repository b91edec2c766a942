// A time limit on work that another thread does.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace warpstep {

/// Calls `on_expiry` from its own thread after `seconds`, if that is above zero, unless it is destroyed first.
inline std::jthread start_watchdog(double seconds, std::function<void()> on_expiry) {
  return std::jthread([seconds, on_expiry = std::move(on_expiry)](const std::stop_token& finished) {
    if (seconds <= 0) return;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, finished, std::chrono::duration<double>(seconds),
                                           [] { return false; });
    if (!finished.stop_requested()) on_expiry();
  });
}

}  // namespace warpstep
