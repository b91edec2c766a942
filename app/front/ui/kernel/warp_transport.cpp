#include "front/ui/kernel/warp_transport.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/model/value.h"

namespace warpstep::ui {
namespace {

using replay::MomentKind;
using By = replay::Seek::By;

constexpr float widest_step = 26;

/// A step's bar is as tall as its share of active lanes.
void draw_step(const Painter& painter, Rect cell, const replay::Outline::Step& step, bool is_past) {
  const Theme& theme = painter.theme;
  const Colour colour = step.kind == MomentKind::line         ? theme.device
                        : step.kind == MomentKind::other_warp ? theme.warning
                        : step.kind == MomentKind::fault      ? theme.error
                                                              : theme.muted;
  const float share = step.kind == MomentKind::line
                          ? std::max(0.1F, static_cast<float>(step.active_lanes) / simulator::warp_size)
                      : step.kind == MomentKind::fault ? 1
                                                       : 0.2F;
  if (cell.width > 4) cell.width -= 1;
  painter.fill(Rect(cell).cut_bottom(cell.height * share), faded(colour, is_past ? 0.55F : 0.25F));
  if (cell.width > 15 && step.kind == MomentKind::line && step.line.known() &&
      step.line.line < (cell.width > 21 ? 1000 : 100))
    painter.text_centred(cell.centre(), std::to_string(step.line.line), {theme.text, 10});
}

/// Returns the step that the pointer drags to.
std::optional<std::uint64_t> draw_strip(const Painter& painter, Rect area, std::uint64_t current,
                                        const replay::Outline& outline) {
  if (area.width < 8) return std::nullopt;
  const auto count = static_cast<double>(outline.last_step + 1);
  const double slot = std::min<double>(area.width / count, widest_step);
  const auto left_of = [&](double step) { return area.x + static_cast<float>(slot * step); };
  const auto stride = static_cast<std::size_t>(std::ceil(1.5 / slot));
  for (std::size_t i = 0; i < outline.steps.size(); i += stride) {
    const auto group = std::span(outline.steps).subspan(i, std::min(stride, outline.steps.size() - i));
    const auto telling = std::ranges::min_element(group, {}, [](const replay::Outline::Step& step) {
      return step.kind == MomentKind::line ? step.active_lanes : 0;
    });
    const float left = left_of(static_cast<double>(i));
    draw_step(painter, {left, area.y, left_of(static_cast<double>(i + group.size())) - left, area.height}, *telling,
              i <= current);
  }
  if (outline.steps.empty())
    painter.fill({area.x, area.y, left_of(static_cast<double>(current)) - area.x, area.height},
                 faded(painter.theme.device, 0.4F));
  painter.outline({left_of(static_cast<double>(current)) - 1, area.y - 2, std::max(3.0F, static_cast<float>(slot) + 1),
                   area.height + 4},
                  painter.theme.text, 3, 1.6F);
  painter.item("steps", area);
  painter.record({area.x, area.y, left_of(count) - area.x, area.height}, "[steps]");
  const auto under = static_cast<std::uint64_t>(std::clamp((painter.mouse().x - area.x) / slot, 0.0, count - 1));
  if (ImGui::IsItemActive()) return under;
  if (ImGui::IsItemHovered())
    tooltip(painter,
            "The warp's steps. A bar is as tall as its share of active lanes, and amber where the warp waits at a "
            "barrier.");
  return std::nullopt;
}

}  // namespace

void draw_warp_transport(const Painter& painter, Rect area, WarpCursor& warp) {
  const auto add = [&](float width, const Action& action, const Button& look) {
    return button(painter, area.cut_left(width, 4), action, look);
  };
  const std::uint64_t step = warp.step();
  const bool can_go_on = !warp.is_at_end();
  if (add(32, actions.first, {.hint = "To the block's start", .is_enabled = step > 0})) warp.go(By::step, 0);
  if (add(40, actions.step_back, {.is_enabled = step > 0})) warp.go(By::step, step - 1);
  if (add(56, actions.step_on, {.hint = "One line on", .is_on = true, .is_enabled = can_go_on}))
    warp.go(By::step, step + 1);
  if (add(32, actions.play, play_button(warp.is_playing, can_go_on))) warp.is_playing = !warp.is_playing;
  if (add(32, actions.last, {.hint = "To the block's end", .is_enabled = can_go_on})) warp.go(By::step, UINT64_MAX);
  if (add(92, actions.barrier, {.is_enabled = can_go_on})) warp.go(By::barrier, step);

  const Style style{painter.theme.text, 12, Face::bold};
  const std::string total = warp.outline != nullptr ? " of " + format_count(warp.outline->last_step) : "";
  const Rect label = area.cut_left(painter.width("Step " + total + total, style) + (total.empty() ? 50 : 4), 6);
  painter.text({label.x + 6, label.centre().y}, "Step " + format_count(step) + total, style);
  painter.fill(area.inset(0, 3), faded(painter.theme.card, 0.6F), 3);
  if (warp.outline == nullptr) return;
  // A new question would cancel the last, and a drag would then show nothing until it stopped.
  if (const auto dragged = draw_strip(painter, area.inset(0, 3), step, *warp.outline); dragged && warp.is_settled())
    warp.go(By::step, *dragged);
}

}  // namespace warpstep::ui
