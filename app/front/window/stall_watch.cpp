#include "front/window/stall_watch.h"

namespace warpstep::ui {

StallWatch::StallWatch(std::chrono::milliseconds patience, std::function<void()> on_stall)
    : thread_([this, patience, on_stall = std::move(on_stall)](const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (changed_.wait(lock, stop, [&] { return edges_ % 2 == 1; }) && !stop.stop_requested()) {
          const std::uint64_t frame = edges_;
          if (changed_.wait_for(lock, stop, patience, [&] { return edges_ != frame; }) || stop.stop_requested())
            continue;
          lock.unlock();
          return on_stall();
        }
      }) {}

void StallWatch::watch(const std::function<void()>& draw_frame) {
  count_edge();
  draw_frame();
  count_edge();
}

void StallWatch::count_edge() {
  const std::scoped_lock lock(mutex_);
  ++edges_;
  changed_.notify_one();
}

}  // namespace warpstep::ui
