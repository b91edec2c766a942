// A time limit on work that another thread does.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace warpstep {

/// Returns early, and false, when a stop is requested.
inline bool sleep_unless_stopped(std::chrono::duration<double> time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, time, [&] { return stop.stop_requested(); });
}

/// Calls `on_expiry` from its own thread after `seconds`, if that is above zero, unless it is destroyed first.
inline std::jthread start_watchdog(double seconds, std::function<void()> on_expiry) {
  return std::jthread([seconds, on_expiry = std::move(on_expiry)](const std::stop_token& finished) {
    if (seconds > 0 && sleep_unless_stopped(std::chrono::duration<double>(seconds), finished)) on_expiry();
  });
}

}  // namespace warpstep
