#include "core/replay/playing.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace warpstep::replay {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds whole_time(6000);
constexpr std::chrono::milliseconds longest_frame(500);
constexpr std::uint64_t max_frames = 120;

class Projector : public simulator::Observer {
 public:
  Projector(const Replay& replay, std::uint64_t stores, const std::atomic<bool>& is_paused, const std::stop_token& stop,
            const std::function<void(Frame)>& show)
      : memory(replay),
        counts_stores_(stores != 0),
        total_(counts_stores_ ? stores : replay.blocks()),
        frames_(std::min(total_, max_frames)),
        is_paused_(is_paused),
        stop_(stop),
        show_(show) {}

  Memory memory;

  void on_access(const simulator::WarpAccess& access) override {
    if (access.kind != AccessKind::write || access.buffer.id == 0) return;
    const simulator::Actor& actor = access.actor;
    const auto done = static_cast<double>(counts_stores_ ? ++stores_ : actor.block.number + 1);
    const auto frame = static_cast<std::uint64_t>(done * static_cast<double>(frames_) / static_cast<double>(total_));
    // Where the simulator is slower than the pace, frames come by the clock.
    if (frame <= frame_ && Clock::now() < due_ + longest_frame) return;
    frame_ = frame;
    show_frame({actor.block.number, actor.warp, actor.lanes, memory.images()});
  }

  void show_frame(Frame frame) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    do {
      never.wait_until(lock, stop_, due_, [] { return false; });
      if (stop_.stop_requested()) throw Stopped();
      due_ = Clock::now() + std::min<Clock::duration>(whole_time / frames_, longest_frame);
    } while (is_paused_);
    show_(std::move(frame));
  }

 private:
  bool counts_stores_;
  std::uint64_t total_;
  std::uint64_t frames_;
  const std::atomic<bool>& is_paused_;
  const std::stop_token& stop_;
  const std::function<void(Frame)>& show_;
  std::uint64_t stores_ = 0;
  std::uint64_t frame_ = 0;
  Clock::time_point due_ = Clock::now();
};

}  // namespace

void play(const Replay& replay, std::uint64_t stores, const std::atomic<bool>& is_paused, const std::stop_token& stop,
          const std::function<void(Frame)>& show) {
  Projector projector(replay, stores, is_paused, stop, show);
  projector.show_frame({.images = projector.memory.images()});
  projector.memory.run({.observers = {&projector}}, stop);
  projector.show_frame({.block = replay.blocks(), .images = projector.memory.images()});
}

}  // namespace warpstep::replay
