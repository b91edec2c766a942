// Holds a running program to the limits on memory, output and threads, and sees that it stops when it is told to.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <condition_variable>
#include <functional>
#include <optional>
#include <thread>

namespace warpstep::local {

class LimitMonitor {
 public:
  /// All are called from the monitor's thread. `interrupt` is given the reason. `bookkeeping` gives the bytes that
  /// Warpstep holds for the program, which count as its own. Throws UserError.
  LimitMonitor(pid_t program, std::function<void(std::string)> interrupt, std::function<void()> kill,
               std::function<std::uint64_t()> bookkeeping);

  /// While the main thread is paused, the program is looked at seldom, so that an idle window sleeps.
  void set_running(bool is_running);
  /// The program has been interrupted. It is killed if that has not ended the run within some seconds.
  void expect_end();

 private:
  using Clock = std::chrono::steady_clock;

  void watch(const std::stop_token& stop);
  void look();

  pid_t program_;
  std::function<void(std::string)> interrupt_;
  std::function<void()> kill_;
  std::function<std::uint64_t()> bookkeeping_;
  std::uint64_t max_memory_;
  std::uint64_t max_output_;
  std::uint64_t max_threads_;
  std::uint64_t first_position_;  ///< Of standard output, which may be a file that is added to.

  std::mutex mutex_;
  std::condition_variable_any started_;
  bool is_running_ = false;
  std::optional<Clock::time_point> deadline_;
  std::jthread thread_;
};

}  // namespace warpstep::local
