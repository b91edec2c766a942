#include "core/replay/playing.h"

#include <algorithm>
#include <chrono>

#include "core/base/watchdog.h"

namespace warpstep::replay {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds whole_time(6000);
constexpr std::chrono::milliseconds longest_frame(500);
constexpr std::uint64_t max_frames = 120;

}  // namespace

void play(const Replay& replay, std::uint64_t stores, const std::atomic<bool>& is_paused, const std::stop_token& stop,
          const std::function<void(Frame)>& show) {
  const std::uint64_t total = stores != 0 ? stores : replay.blocks();
  const std::uint64_t frames = std::min(total, max_frames);
  Memory memory(replay);
  Clock::time_point due = Clock::now();
  const auto show_when_due = [&](Frame frame) {
    do {
      if (!sleep_unless_stopped(due - Clock::now(), stop)) throw Stopped();
      due = Clock::now() + std::min<Clock::duration>(whole_time / frames, longest_frame);
    } while (is_paused);
    show(std::move(frame));
  };
  std::uint64_t stored = 0;
  std::uint64_t shown = 0;
  Watcher watcher([&](const simulator::WarpAccess& access, std::uint64_t /*number*/) {
    if (access.kind != AccessKind::write || access.buffer.id == 0) return;
    const simulator::Actor& actor = access.actor;
    const auto done = static_cast<double>(stores != 0 ? ++stored : actor.block.number + 1);
    const auto frame = static_cast<std::uint64_t>(done * static_cast<double>(frames) / static_cast<double>(total));
    // Where the simulator is slower than the pace, frames come by the clock.
    if (frame <= shown && Clock::now() < due + longest_frame) return;
    shown = frame;
    show_when_due({actor.block.number, actor.warp, actor.lanes, memory.images()});
  });
  show_when_due({.images = memory.images()});
  memory.run({.observers = {&watcher}}, stop);
  show_when_due({.block = replay.blocks(), .images = memory.images()});
}

}  // namespace warpstep::replay
