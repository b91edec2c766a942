// Notices a frame that does not finish. The window cannot say so itself, so the report comes from another thread.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace warpstep::ui {

class StallWatch {
 public:
  /// `on_stall` is called at most once.
  StallWatch(std::chrono::milliseconds patience, std::function<void()> on_stall);

  void watch(const std::function<void()>& draw_frame);

 private:
  void count_edge();

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::uint64_t edges_ = 0;  ///< Starts and ends of frames, so it is odd during one.
  std::jthread thread_;
};

}  // namespace warpstep::ui
