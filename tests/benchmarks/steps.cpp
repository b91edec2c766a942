// How long the lessons' programs take to reach their first step, and each step after it.
#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "benchmarks/benchmark.h"
#include "core/course/lesson.h"
#include "core/session/player.h"
#include "live/local/live_backend.h"

namespace warpstep::benchmark {
namespace {

double time_move(session::Player& player, const auto& move) {
  return milliseconds_of([&] {
    move();
    while (player.update(Clock::now()), player.is_busy()) std::this_thread::sleep_for(std::chrono::microseconds(200));
  });
}

/// Each time in milliseconds, with its program.
using NamedTimes = std::vector<std::pair<double, std::string>>;

void print_spread(std::string_view name, NamedTimes times, Target target) {
  std::ranges::sort(times);
  print_figure(name, times.back().first, "ms", target,
               fmt::format("in {}; the median of {} is {:.1f} ms", times.back().second, times.size(),
                           times[times.size() / 2].first));
}

}  // namespace

void measure_steps() {
  constexpr std::chrono::seconds reading_time(1);
  const auto installation = toolchain::Installation::current();
  const local::DeviceChoice device(local::DeviceRequest::automatic);
  const local::LiveBackend backend(installation, device);
  TaskPool pool;
  session::Player player(backend, pool);
  NamedTimes firsts;
  NamedTimes steps;
  for (const course::Lesson& lesson : course::load_lessons(installation.share("lessons"))) {
    for (const course::Variant& variant : lesson.variants) {
      const bool is_on_gpu = device.kind(variant.profile) == DeviceKind::gpu;
      // A fault can stall the OpenGL of that GPU, which another section needs.
      if (is_on_gpu && !variant.findings.empty()) continue;
      const std::string name = lesson.id + " " + variant.id;
      firsts.emplace_back(time_move(player, [&] { player.open({{{variant.source}}, variant.profile}); }), name);
      // A GPU's context is made while the learner reads the first note.
      if (is_on_gpu) std::this_thread::sleep_for(reading_time);
      while (player.can_go_forward()) steps.emplace_back(time_move(player, [&] { player.forward(); }), name);
    }
  }
  print_spread("a lesson's first step, worst", firsts, {Target::at_most, 200});
  print_spread("a later step, worst", steps, {});
}

}  // namespace warpstep::benchmark
