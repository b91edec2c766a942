#include "front/ui/host/run_transport.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace warpstep::ui {
namespace {

/// `way` is 1 or -1. From a step that has findings, none of them picked, the first press picks one of those.
void pick_next_finding(RunView& scene, int way) {
  std::vector<const Finding*> all = scene.findings_in_order();
  if (all.empty()) return;
  if (way < 0) std::ranges::reverse(all);
  auto next = std::ranges::find(all, scene.picked());
  if (next != all.end()) {
    ++next;
  } else if (way < 0 || !scene.step()->is_last()) {
    const std::size_t here = scene.player.cursor();
    next =
        std::ranges::find_if(all, [&](const Finding* one) { return way > 0 ? one->step >= here : one->step <= here; });
  }
  scene.pick(next == all.end() ? *all[0] : **next);
}

struct Control {
  float width = 0;  ///< 0 for the rest of the row.
  Button look;
  ImGuiKey key = ImGuiKey_None;
  void (*act)(RunView&) = nullptr;
};

std::array<Control, 7> controls_of(const RunView& scene) {
  const bool can_go_back = scene.step() != nullptr && scene.player.cursor() > 0;
  const bool can_go_on = scene.player.can_go_forward();
  const bool is_starting = scene.step() == nullptr && scene.state().phase != session::Phase::failed;
  const bool is_playing = scene.player.is_playing();
  const bool is_running = scene.state().phase == session::Phase::running || is_starting;
  return {{
      {32,
       {"First", "To the first step (**Home**)", Icon::first, false, can_go_back},
       ImGuiKey_Home,
       [](RunView& on) { on.player.go_to({0}); }},
      {40,
       {"Back", "One step back (**left arrow**)", Icon::back, false, can_go_back},
       ImGuiKey_LeftArrow,
       [](RunView& on) { on.player.back(); }},
      {56,
       {"Step", "One step on (**right arrow**)", Icon::forward, true, can_go_on},
       ImGuiKey_RightArrow,
       [](RunView& on) { on.player.forward(); }},
      {32,
       {is_playing ? "Pause" : "Play", "Play or pause (**space**)", is_playing ? Icon::pause : Icon::play, false,
        can_go_on},
       ImGuiKey_Space,
       [](RunView& on) { on.player.set_playing(!on.player.is_playing()); }},
      {32,
       {"Last", "Run to the end (**End**)", Icon::last, false, can_go_on || is_starting},
       ImGuiKey_End,
       [](RunView& on) { on.player.go_to({SIZE_MAX}); }},
      {32,
       {"Stop", "End a program that is taking too long (**Esc**)", Icon::stop, false, is_running},
       ImGuiKey_Escape,
       [](RunView& on) { on.player.stop(); }},
      {0,
       {"Restart", scene.player.is_recording() ? "Read the recording again (**R**)"
                                               : "Run it again, from the file as it is now (**R**)"},
       ImGuiKey_R,
       [](RunView& on) { on.wants_restart = true; }},
  }};
}

}  // namespace

void draw_run_transport(const Painter& painter, Rect area, RunView& scene) {
  const session::Player& player = scene.player;
  Rect row = area.cut_top(32, 2);
  for (const Control& control : controls_of(scene)) {
    if (button(painter, row.cut_left(control.width > 0 ? control.width : row.width, 4), control.look))
      control.act(scene);
  }
  if (scene.step() == nullptr) return;
  const bool is_running = scene.state().phase == session::Phase::running;
  const std::size_t last = scene.trace().steps.size() - 1;
  const std::string count = scene.trace().is_finished() ? fmt::format("Step {} of {}", player.cursor(), last)
                                                        : fmt::format("Step {}", player.cursor());
  area.cut_left(painter.text({area.x, area.centre().y}, count, {painter.theme.text, 12, Face::bold}), 8);
  const char* state = is_running                    ? "running…"
                      : player.cursor() < last      ? "from the record"
                      : scene.trace().is_finished() ? ""
                                                    : "the program is paused here";
  painter.text({area.x, area.centre().y}, state, {painter.theme.muted, 12});
}

void follow_run_keys(RunView& scene) {
  for (const Control& control : controls_of(scene)) {
    if (control.look.is_enabled && pressed(control.key)) control.act(scene);
  }
  if (scene.step() == nullptr) return;
  if (pressed(ImGuiKey_F)) pick_next_finding(scene, 1);
  if (pressed(ImGuiMod_Shift | ImGuiKey_F)) pick_next_finding(scene, -1);
  // A presenter's go from note to note.
  if (scene.is_presenting) return;
  if (pressed(ImGuiKey_PageUp)) scene.player.back();
  if (pressed(ImGuiKey_PageDown) && scene.player.can_go_forward()) scene.player.forward();
}

}  // namespace warpstep::ui
