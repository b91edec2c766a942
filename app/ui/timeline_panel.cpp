#include "ui/timeline_panel.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "diagnosis/narration.h"

namespace warpstep::ui {
namespace {

/// Steps keep one width until this many no longer fit, so that the lanes do not slide about at first.
constexpr std::size_t least_slots = 32;

/// `way` is 1 or -1. From a step that has findings, none of them picked, the first press picks one of those.
void pick_next_finding(Scene& scene, int way) {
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

void draw_transport(const Painter& painter, Rect area, Scene& scene) {
  session::Player& player = scene.player;
  const bool can_go_back = scene.step() != nullptr && player.cursor() > 0;
  const bool can_go_on = player.can_go_forward();
  Rect row = area.cut_top(32, 2);
  const auto add = [&](float width, const Button& look, std::initializer_list<ImGuiKey> keys) {
    const bool is_clicked = button(painter, row.cut_left(width, 4), look);
    return is_clicked || (look.is_enabled && std::ranges::any_of(keys, pressed));
  };
  if (add(32, {"First", "To the first step (**Home**)", Icon::first, false, can_go_back}, {ImGuiKey_Home}))
    player.go_to({0});
  if (add(40, {"Back", "One step back (**left arrow**)", Icon::back, false, can_go_back},
          {ImGuiKey_LeftArrow, ImGuiKey_PageUp}))
    player.back();
  if (add(56, {"Step", "One step on (**right arrow**)", Icon::forward, true, can_go_on},
          {ImGuiKey_RightArrow, ImGuiKey_PageDown}))
    player.forward();
  if (add(32,
          {player.is_playing() ? "Pause" : "Play", "Play or pause (**space**)",
           player.is_playing() ? Icon::pause : Icon::play, false, can_go_on},
          {ImGuiKey_Space})) {
    player.set_playing(!player.is_playing());
  }
  if (add(32, {"Last", "Run to the end (**End**)", Icon::last, false, can_go_on}, {ImGuiKey_End}))
    player.go_to({SIZE_MAX});
  const bool is_running = scene.state().phase == session::Phase::running;
  if (add(32, {"Stop", "End a program that is taking too long (**Esc**)", Icon::stop, false, is_running},
          {ImGuiKey_Escape}))
    player.stop();
  if (add(row.width, {"Restart", "Run it again, from the file as it is now (**R**)"}, {ImGuiKey_R})) player.restart();

  if (scene.step() == nullptr) return;
  if (pressed(ImGuiKey_F)) pick_next_finding(scene, 1);
  if (pressed(ImGuiMod_Shift | ImGuiKey_F)) pick_next_finding(scene, -1);
  const std::size_t last = scene.record().steps.size() - 1;
  const std::string count = scene.record().is_finished() ? fmt::format("Step {} of {}", player.cursor(), last)
                                                         : fmt::format("Step {}", player.cursor());
  area.cut_left(painter.text({area.x, area.centre().y}, count, {painter.theme.text, 12, Face::bold}), 8);
  const char* state = is_running                     ? "running…"
                      : player.cursor() < last       ? "from the record"
                      : scene.record().is_finished() ? ""
                                                     : "the program is paused here";
  painter.text({area.x, area.centre().y}, state, {painter.theme.muted, 12});
}

struct Lanes {
  Rect host;
  Rect device;
  float slot = 0;

  float left_of(std::size_t step) const { return host.x + slot * static_cast<float>(step); }
  Rect cell(Rect lane, std::size_t first, std::size_t last) const {
    const float gap = slot > 5 ? 2 : 0;
    return {left_of(first), lane.y, std::max(1.0F, left_of(last + 1) - left_of(first) - gap), lane.height};
  }
};

void draw_host_lane(const Painter& painter, const Lanes& lanes, const Scene& scene) {
  const Theme& theme = painter.theme;
  const Steps& steps = scene.record().steps;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = *steps[i];
    const Rect cell = lanes.cell(lanes.host, i, i);
    const Colour colour = step.crash ? theme.error : step.kind == StepKind::stopped ? theme.warning : theme.stack;
    if (step.kind != StepKind::kernel)
      painter.fill(cell, faded(colour, step.crash ? 0.6F : i <= scene.player.cursor() ? 0.3F : 0.12F), 3);
    if (!step.calls.empty()) {
      const auto calls = std::span(step.calls).first(std::min<std::size_t>(step.calls.size(), 1000));
      const bool has_failed = std::ranges::any_of(calls, is_failure, &Call::status);
      painter.fill({cell.x, cell.bottom() - 3, cell.width, 3}, has_failed ? theme.error : theme.good, 1);
    }
    if (step.kind == StepKind::kernel || !step.location.known()) continue;
    const std::string label = step.kind == StepKind::loop ? "···" : std::to_string(step.location.line);
    const Style style{i <= scene.player.cursor() ? theme.text : theme.muted, 10};
    if (painter.width(label.size() > 2 ? label : "00", style) < cell.width - 1)
      painter.text_centred({cell.centre().x, cell.centre().y - 1}, label, style);
  }
}

/// A bar runs from a launch to the step in which the host has waited for it. The solid part is where it ran.
void draw_device_lane(const Painter& painter, const Lanes& lanes, const Scene& scene) {
  const Theme& theme = painter.theme;
  const Steps& steps = scene.record().steps;
  float label_end = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = *steps[i];
    if (!step.finished.empty() && !step.is_last()) {
      const std::optional<KernelRun>& run = step.finished.back()->run;
      painter.fill(lanes.cell(lanes.device, i, i), faded(run && run->fault != 0 ? theme.error : theme.device, 0.5F), 3);
    }
    if (step.launches.empty()) continue;
    const auto& launch = step.launches.back();
    std::size_t end = i;
    while (end + 1 < steps.size() && steps[end + 1]->launches.empty() &&
           std::ranges::count(steps[end + 1]->in_flight, launch) != 0)
      ++end;
    const bool is_refused = is_failure(launch->status);
    const Colour colour = is_refused ? theme.error : theme.device;
    const Rect bar = lanes.cell(lanes.device, i, end);
    painter.fill(bar, faded(colour, 0.16F), 3);
    painter.outline(bar, colour, 3);
    const std::string label = launch->kernel + (is_refused ? " refused" : "");
    const Style style{is_refused ? colour : theme.text, 11, Face::bold};
    const float width = painter.width(label, style);
    const float x = width + 8 < bar.width                            ? bar.x + 4
                    : bar.right() + width + 4 < lanes.device.right() ? bar.right() + 4
                                                                     : bar.x - width - 4;
    if (x > label_end) label_end = x + painter.text({x, bar.centre().y}, label, style) + 4;
  }
}

/// Where several share a step, the gravest is on top. Returns the one under the pointer, or null.
const Finding* draw_findings(const Painter& painter, const Lanes& lanes, float y, const Scene& scene) {
  const Finding* pointed_at = nullptr;
  for (const Finding& finding : scene.record().findings | std::views::reverse) {
    const float x = lanes.cell(lanes.host, finding.step, finding.step).centre().x;
    painter.triangle({x - 5, y - 4}, {x + 5, y - 4}, {x, y + 4}, painter.theme.of(finding.severity));
    const Rect target{x - 7, y - 7, 14, 13};
    painter.record(target, "[finding " + finding.kind + "]");
    if (painter.hovers(target)) pointed_at = &finding;
  }
  return pointed_at;
}

}  // namespace

void draw_timeline_panel(const Painter& painter, Rect area, Scene& scene) {
  const Theme& theme = painter.theme;
  painter.fill(area, theme.panel, 8);
  area = area.inset(10, 8);
  draw_transport(painter, area.cut_left(312, 16), scene);
  const Rect labels = area.cut_left(46);
  const Steps& steps = scene.record().steps;
  const std::size_t slots = std::max(scene.record().is_finished() ? steps.size() : steps.size() + 2, least_slots);
  const Lanes lanes{{area.x, area.y + 7, area.width, 21},
                    {area.x, area.y + 31, area.width, 19},
                    area.width / static_cast<float>(slots)};
  painter.text({labels.x, lanes.host.centre().y}, "Host", {theme.stack, 11, Face::bold});
  painter.text({labels.x, lanes.device.centre().y}, "Device", {theme.device, 11, Face::bold});
  painter.fill(lanes.host, faded(theme.card, 0.6F), 3);
  painter.fill(lanes.device, faded(theme.card, 0.6F), 3);
  if (steps.empty()) return;

  draw_host_lane(painter, lanes, scene);
  draw_device_lane(painter, lanes, scene);
  const std::size_t cursor = scene.player.cursor();
  painter.outline(
      lanes.cell({0, lanes.host.y, 0, lanes.device.bottom() - lanes.host.y}, cursor, cursor).inset(-1.5F, -2),
      theme.text, 4, 1.6F);
  const Finding* pointed_at = draw_findings(painter, lanes, area.y, scene);
  if (pointed_at != nullptr && !ImGui::IsAnyItemActive()) {
    tooltip(painter,
            fmt::format("**{}: {}**\n\n{}", name_of(pointed_at->severity), pointed_at->kind, pointed_at->message));
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) scene.pick(*pointed_at);
    return;
  }

  painter.item("timeline", area);
  painter.record({area.x, area.y, lanes.left_of(steps.size()) - area.x, area.height}, "[timeline]");
  if (!ImGui::IsItemActive() && !ImGui::IsItemHovered()) return;
  const auto under = static_cast<std::size_t>(std::max(0.0F, (painter.mouse().x - area.x) / lanes.slot));
  if (ImGui::IsItemActive()) {
    scene.player.go_to({std::min(under, steps.size() - 1)});
  } else if (under < steps.size()) {
    tooltip(
        painter,
        fmt::format("**Step {}.** {}", under,
                    diagnosis::narrate({scene.sources(), std::span(steps).first(under + 1), scene.device()}).title));
  }
}

}  // namespace warpstep::ui
