#include "front/ui/host/run_transport.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace warpstep::ui {
namespace {

struct Control {
  float width = 0;  ///< 0 for the rest of the row.
  const Action& action;
  Button look;
  void (*act)(RunView&) = nullptr;
};

std::array<Control, 7> controls_of(const RunView& run) {
  const bool can_go_back = run.step() != nullptr && run.player.cursor() > 0;
  const bool can_go_on = run.player.can_go_forward();
  const bool is_starting = run.step() == nullptr && run.state().phase != Phase::failed;
  const bool is_playing = run.player.is_playing();
  const bool is_running = run.state().phase == Phase::running || is_starting;
  return {{
      {32, actions.first, {.is_enabled = can_go_back}, [](RunView& on) { on.player.go_to({0}); }},
      {40, actions.step_back, {.is_enabled = can_go_back}, [](RunView& on) { on.player.back(); }},
      {56, actions.step_on, {.is_on = true, .is_enabled = can_go_on}, [](RunView& on) { on.player.forward(); }},
      {32, actions.play, play_button(is_playing, can_go_on),
       [](RunView& on) { on.player.set_playing(!on.player.is_playing()); }},
      {32, actions.last, {.is_enabled = can_go_on || is_starting}, [](RunView& on) { on.player.go_to({SIZE_MAX}); }},
      {32, actions.stop, {.is_enabled = is_running}, [](RunView& on) { on.player.stop(); }},
      {0,
       actions.restart,
       {.hint = run.player.is_recording() ? "Read the recording again" : ""},
       [](RunView& on) { on.wants_restart = true; }},
  }};
}

}  // namespace

void draw_run_transport(const Painter& painter, Rect area, RunView& run) {
  const Player& player = run.player;
  Rect row = area.cut_top(32, 2);
  for (const Control& control : controls_of(run)) {
    if (button(painter, row.cut_left(control.width > 0 ? control.width : row.width, 4),
               look_of(control.action, control.look)))
      control.act(run);
  }
  if (run.step() == nullptr) return;
  const bool is_running = run.state().phase == Phase::running;
  const std::size_t last = run.trace().steps.size() - 1;
  const std::string count = run.trace().is_finished() ? fmt::format("Step {} of {}", player.cursor(), last)
                                                      : fmt::format("Step {}", player.cursor());
  area.cut_left(painter.text({area.x, area.centre().y}, count, {painter.theme.text, 12, Face::bold}), 8);
  const char* state = is_running                  ? "running…"
                      : player.cursor() < last    ? "from the record"
                      : run.trace().is_finished() ? ""
                                                  : "the program is paused here";
  painter.text({area.x, area.centre().y}, state, {painter.theme.muted, 12});
}

void follow_run_keys(RunView& run) {
  for (const Control& control : controls_of(run)) {
    if (control.look.is_enabled && pressed(control.action)) control.act(run);
  }
  run.pick_next_finding(way_of(actions.finding));
  if (pressed(actions.streams)) run.shows_streams = !run.shows_streams;
}

}  // namespace warpstep::ui
