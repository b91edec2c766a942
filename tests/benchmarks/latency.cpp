// How long each lesson's programs take to reach their first step, and each step after it.
#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "course/lesson.h"
#include "session/player.h"

namespace {

using namespace warpstep;
using Clock = session::Player::Clock;

/// In milliseconds.
double time_move(session::Player& player, const auto& move) {
  const Clock::time_point start = Clock::now();
  move();
  while (player.update(Clock::now()), player.is_busy()) std::this_thread::sleep_for(std::chrono::microseconds(200));
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

void measure() {
  constexpr std::chrono::seconds reading_time(1);
  const auto installation = toolchain::Installation::current();
  session::Player player(installation, session::DeviceChoice(session::DeviceRequest::automatic), [] {});
  fmt::print("{:32}{:>12}{:>12}{:>12}  device\n", "milliseconds", "first step", "median step", "worst step");
  for (const course::Lesson& lesson : course::load_lessons(installation.share("lessons"))) {
    for (const course::Variant& variant : lesson.variants) {
      const double first = time_move(player, [&] { player.open({{{variant.source}}, variant.profile}); });
      // A GPU's context is made while the learner reads the first note.
      if (player.device().kind(variant.profile) == DeviceKind::gpu) std::this_thread::sleep_for(reading_time);
      std::vector<double> steps;
      while (player.can_go_forward()) steps.push_back(time_move(player, [&] { player.forward(); }));
      std::ranges::sort(steps);
      fmt::print("{:32}{:12.0f}{:12.1f}{:12.0f}  {}\n", lesson.id + " " + variant.id, first, steps.at(steps.size() / 2),
                 steps.back(), player.state().record.device.value_or(DeviceInfo()).name);
    }
  }
}

}  // namespace

int main() {
  try {
    measure();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
