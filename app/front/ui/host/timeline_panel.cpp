#include "front/ui/host/timeline_panel.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/narration/narration.h"
#include "front/ui/host/panels.h"
#include "front/ui/streams/stream_marks.h"

namespace warpstep::ui {
namespace {

/// Steps keep one width until this many no longer fit, so that the lanes do not slide about at first.
constexpr std::size_t least_slots = 32;
/// A chart of no more calls than this is made within the frame, so that it never lags behind the step.
constexpr std::size_t max_prompt_calls = 1000;
constexpr float least_height = 68;
constexpr float row_pitch = 17;

struct Lanes {
  Rect host;
  std::size_t rows = 1;
  float slot = 0;

  Rect row(std::size_t index) const {
    return {host.x, host.bottom() + 3 + row_pitch * static_cast<float>(index), host.width,
            rows == 1 ? 19 : row_pitch - 2};
  }
  float left_of(std::size_t step) const { return host.x + slot * static_cast<float>(step); }
  Rect cell(Rect lane, std::size_t first, std::size_t last) const {
    const float gap = slot > 5 ? 2 : 0;
    return {left_of(first), lane.y, std::max(1.0F, left_of(last + 1) - left_of(first) - gap), lane.height};
  }

  /// Whether steps are narrower than the narrowest cell.
  bool is_dense() const { return slot < 1; }
  /// Visits things that are in the order of the steps at which they end, but only one of those that would be drawn in
  /// the same place. So the cost is bounded by the lane's width.
  void for_each_seen(const auto& things, const auto& last_step, const auto& visit) const {
    const auto stride = static_cast<std::size_t>(std::max(1.0F, 1 / slot));
    for (auto at = things.begin(); at != things.end();) {
      visit(*at);
      at = std::ranges::lower_bound(at + 1, things.end(), std::invoke(last_step, *at) + stride, {}, last_step);
    }
  }
};

void draw_host_lane(const Painter& painter, const Lanes& lanes, const RunView& run, const StreamChart& chart) {
  const Theme& theme = painter.theme;
  const Steps& steps = run.trace().steps;
  const std::size_t cursor = run.player.cursor();
  const auto shade = [&](bool is_past) { return is_past ? 0.3F : 0.12F; };
  if (lanes.is_dense()) {
    painter.fill(lanes.cell(lanes.host, 0, cursor), faded(theme.stack, shade(true)));
    if (cursor + 1 < steps.size())
      painter.fill(lanes.cell(lanes.host, cursor + 1, steps.size() - 1), faded(theme.stack, shade(false)));
  }
  // Only the last step can be a crash or a stop.
  for (std::size_t i = lanes.is_dense() ? steps.size() - 1 : 0; i < steps.size(); ++i) {
    const Step& step = *steps[i];
    if (step.kind == StepKind::kernel) continue;
    const Rect cell = lanes.cell(lanes.host, i, i);
    const Colour colour = step.crash ? theme.error : step.kind == StepKind::stopped ? theme.warning : theme.stack;
    painter.fill(cell, faded(colour, step.crash ? 0.6F : shade(i <= cursor)), 3);
    if (!step.location.known() || cell.width < 8) continue;
    const std::string label = step.kind == StepKind::loop ? "···" : std::to_string(step.location.line);
    const Style style{i <= cursor ? theme.text : theme.muted, 10};
    if (painter.width(label.size() > 2 ? label : "00", style) < cell.width - 1)
      painter.text_centred({cell.centre().x, cell.centre().y - 1}, label, style);
  }
  const auto underline = [&](const std::vector<std::size_t>& marked, Colour colour) {
    lanes.for_each_seen(marked, std::identity(), [&](std::size_t step) {
      painter.fill(lanes.cell(lanes.host, step, step).cut_bottom(3), colour, 1);
    });
  };
  underline(chart.calling_steps, theme.good);
  underline(chart.failing_steps, theme.error);
}

/// The widest part of a bar that no event is drawn over.
Rect clear_part(const Lanes& lanes, Rect lane, const StepBar& work, const StepRow& row,
                const narration::StreamOrder& order) {
  const auto step_of = [&](ItemId id) { return order.items[id].step; };
  std::pair<std::uint32_t, std::uint32_t> best(work.first, work.first);
  std::uint32_t from = work.first;
  const auto offer = [&](std::uint32_t end) {
    if (end > from && end - 1 - from > best.second - best.first) best = {from, end - 1};
    from = end + 1;
  };
  for (auto at = std::ranges::lower_bound(row.events, work.first, {}, step_of);
       at != row.events.end() && step_of(*at) <= work.last; ++at)
    offer(step_of(*at));
  offer(work.last + 1);
  return lanes.cell(lane, best.first, best.second);
}

/// In `inside` if it fits, and else beside the bar, between `free_from` and `free_to`. Returns where the two end.
float label_bar(const Painter& painter, Rect bar, Rect inside, const StepBar& work, const narration::StreamOrder& order,
                float free_from, float free_to) {
  const narration::StreamItem& item = order.items[work.item];
  const bool is_refused = is_failure(item.call->status);
  const Style style{is_refused ? painter.theme.error : painter.theme.text, 11, Face::bold};
  const float y = bar.centre().y;
  const std::string brief = work.count > 1 ? "×" + format_count(work.count) : is_refused ? "×" : arrow_of(item);
  std::string label = narration::item_label(order, item);
  if (!brief.empty()) label = work.count > 1 ? format_count(work.count) + " jobs" : brief + " " + label;
  const float width = painter.width(label, style);
  if (width + 6 < inside.width) {
    painter.text({inside.x + 4, y}, label, style);
  } else if (!brief.empty()) {
    if (painter.width(brief, style) < inside.width) painter.text_centred(inside.centre(), brief, style);
  } else if (bar.right() + width + 6 < free_to) {
    return bar.right() + 4 + painter.text({bar.right() + 4, y}, label, style);
  } else if (bar.x - width - 5 > free_from) {
    painter.text_right({bar.x - 4, y}, label, style);
  } else if (inside.width > 24) {
    painter.text({inside.x + 3, y}, label, style, inside.width - 4);
  }
  return bar.right();
}

/// A bar runs from its call to the step in which the host has waited for it. The solid part is where a kernel ran.
void draw_row(const Painter& painter, const Lanes& lanes, Rect lane, const StepRow& row,
              const narration::StreamOrder& order) {
  const Theme& theme = painter.theme;
  const auto cell_of = [&](ItemId id) { return lanes.cell(lane, order.items[id].step, order.items[id].step); };
  const auto step_of = [&](ItemId id) { return order.items[id].step; };
  const auto draw_ran = [&](const StepRow::Ran& ran) {
    painter.fill(lanes.cell(lane, ran.step, ran.step), faded(ran.has_faulted ? theme.error : theme.device, 0.5F), 3);
  };
  const auto draw_bar = [&](const StepBar& work) {
    const Colour colour = colour_of(theme, order.items[work.item]);
    const Rect bar = lanes.cell(lane, work.first, work.last);
    painter.fill(bar, faded(colour, bar.width < 4 ? 0.8F : 0.16F), 3);
    if (bar.width >= 4) painter.outline(bar, colour, 3);
    return bar;
  };
  lanes.for_each_seen(row.kernels, &StepRow::Ran::step, draw_ran);
  for (const ItemId id : lanes.slot >= 4 ? std::span(row.waits) : std::span<const ItemId>()) {
    const Rect cell = cell_of(id);
    if (order.items[id].call->order.action != StreamAction::none) continue;
    painter.line({cell.x + 1, lanes.host.bottom()}, {cell.x + 1, cell.y}, faded(theme.stack, 0.6F));
    painter.fill({cell.x, cell.y, 3, cell.height}, theme.stack, 1);
    painter.record(cell, "[wait for " + row.name + "]");
  }
  float free_from = lane.x;
  lanes.for_each_seen(row.bars, &StepBar::last, [&](const StepBar& work) {
    const narration::StreamItem& item = order.items[work.item];
    const Rect bar = draw_bar(work);
    float free_to = &work != &row.bars.back() ? lanes.left_of((&work + 1)->first) : lane.right();
    if (free_to - free_from < 8) {
      free_from = bar.right();
      return;
    }
    painter.record(bar, fmt::format("[bar {} in {}]", narration::item_label(order, item), row.name));
    const auto event = std::ranges::lower_bound(row.events, work.first, {}, step_of);
    if (event != row.events.begin()) free_from = std::max(free_from, cell_of(*(event - 1)).right());
    const auto later = std::ranges::upper_bound(row.events, work.last, {}, step_of);
    if (later != row.events.end()) free_to = std::min(free_to, cell_of(*later).x);
    free_from = label_bar(painter, bar, clear_part(lanes, lane, work, row, order), work, order, free_from, free_to);
  });
  if (lanes.is_dense()) {
    lanes.for_each_seen(row.failed_bars, &StepBar::last, draw_bar);
    lanes.for_each_seen(row.faults, &StepRow::Ran::step, draw_ran);
  }
  float taken = 0;
  lanes.for_each_seen(row.events, step_of, [&](ItemId id) {
    const Rect cell = cell_of(id);
    if (cell.x < taken) return;
    taken = cell.x + 4;
    draw_event(painter, cell.centre(), 5, order.items[id].kind, theme.warning);
    painter.record(cell, fmt::format("[event {} in {}]", order.events[order.items[id].event], row.name));
  });
  lanes.for_each_seen(row.conflicts, &StepBar::last, [&](const StepBar& work) {
    draw_conflict_badge(painter, {lanes.left_of(work.last + 1), lane.y + 4});
  });
}

/// Above the host's lane, since the copies around a refused launch leave no room in its own.
void name_refusals(const Painter& painter, const Lanes& lanes, float y, const StreamChart& chart) {
  float taken = 0;
  for (const StepBar& work : chart.folded[0].failed_bars) {
    const narration::StreamItem& item = chart.order.items[work.item];
    const float x = lanes.cell(lanes.host, work.first, work.first).centre().x + 9;
    if (x < taken || item.launch == nullptr || !is_failure(item.call->status)) continue;
    const Style style{painter.theme.error, 11, Face::bold};
    const float room = std::min(200.0F, lanes.host.right() - x);
    if (room > 20) taken = x + 16 + painter.text({x, y}, item.launch->kernel + " refused", style, room);
  }
}

/// What a row holds at a step; empty if nothing.
std::string describe_row(const RunView& run, const narration::StreamOrder& order, const StepRow& row,
                         std::size_t step) {
  const diagnosis::Evidence evidence{run.sources(), run.trace().steps, run.device()};
  const auto bar = std::ranges::lower_bound(row.bars, step, {}, &StepBar::last);
  const bool has_bar = bar != row.bars.end() && bar->first <= step;
  if (has_bar && bar->first == step && bar->count > 1)
    return format_count(bar->count) + " jobs were issued in this one step. **J** lays them out by their order.";
  for (const std::vector<ItemId>* marks : {&row.events, &row.waits}) {
    const auto mark = std::ranges::find(*marks, step, [&](ItemId id) -> std::size_t { return order.items[id].step; });
    if (mark != marks->end() && !(has_bar && bar->first == step))
      return narration::describe_item(evidence, order, *mark);
  }
  if (!has_bar) return "";
  const narration::StreamItem& item = order.items[bar->item];
  const std::string kernel = item.launch != nullptr ? "`" + item.launch->kernel + "`: " : "";
  return kernel + narration::describe_item(evidence, order, bar->item);
}

/// Where several share a step, the gravest is on top. Returns the one under the pointer, or null.
const Finding* draw_findings(const Painter& painter, const Lanes& lanes, float y, const RunView& run) {
  const Finding* pointed_at = nullptr;
  for (const Finding& finding : run.trace().findings | std::views::reverse) {
    const float x = lanes.cell(lanes.host, finding.step, finding.step).centre().x;
    painter.triangle({x - 5, y - 4}, {x + 5, y - 4}, {x, y + 4}, painter.theme.of(finding.severity));
    const Rect target{x - 7, y - 7, 14, 13};
    painter.record(target, fmt::format("[finding {}]", finding.kind));
    if (painter.hovers(target)) pointed_at = &finding;
  }
  return pointed_at;
}

void draw_lanes(const Painter& painter, Rect area, RunView& run, const StreamChart& chart,
                const std::vector<StepRow>& rows) {
  const Theme& theme = painter.theme;
  const Style name_style{theme.device, 11, Face::bold};
  float widest = 40;
  for (const StepRow& row : rows) widest = std::max(widest, painter.width(row.name, name_style));
  const Rect labels = area.cut_left(std::min(widest, 110.0F), 6);
  const Steps& steps = run.trace().steps;
  const std::size_t slots = std::max(run.trace().is_finished() ? steps.size() : steps.size() + 2, least_slots);
  const Lanes lanes{{area.x, area.y + 7, area.width, 21}, rows.size(), area.width / static_cast<float>(slots)};
  painter.text({labels.x, lanes.host.centre().y}, "Host", {theme.stack, 11, Face::bold});
  painter.fill(lanes.host, faded(theme.card, 0.6F), 3);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    painter.text({labels.x, lanes.row(i).centre().y}, rows[i].name, name_style, labels.width);
    painter.fill(lanes.row(i), faded(theme.card, 0.6F), 3);
    painter.record(lanes.row(i), "[lane " + rows[i].name + "]");
  }
  if (steps.empty()) return;

  draw_host_lane(painter, lanes, run, chart);
  for (std::size_t i = 0; i < rows.size(); ++i) draw_row(painter, lanes, lanes.row(i), rows[i], chart.order);
  const std::size_t cursor = run.player.cursor();
  const Rect all{0, lanes.host.y, 0, lanes.row(rows.size() - 1).bottom() - lanes.host.y};
  painter.outline(lanes.cell(all, cursor, cursor).inset(-1.5F, -2), theme.text, 4, 1.6F);
  name_refusals(painter, lanes, area.y - 1, chart);
  const Finding* pointed_at = draw_findings(painter, lanes, area.y, run);
  if (pointed_at != nullptr && !ImGui::IsAnyItemActive()) {
    tooltip(painter,
            fmt::format("**{}: {}**\n\n{}", name_of(pointed_at->severity), pointed_at->kind, pointed_at->message));
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) run.pick(*pointed_at);
    return;
  }

  painter.item("timeline", area);
  painter.record({area.x, area.y, lanes.left_of(steps.size()) - area.x, area.height}, "[timeline]");
  if (!ImGui::IsItemActive() && !ImGui::IsItemHovered()) return;
  const auto under = static_cast<std::size_t>(std::max(0.0F, (painter.mouse().x - area.x) / lanes.slot));
  if (ImGui::IsItemActive()) {
    run.player.go_to({std::min(under, steps.size() - 1)});
  } else if (under < steps.size()) {
    std::string text =
        fmt::format("**Step {}.** {}", under,
                    narration::narrate({run.sources(), std::span(steps).first(under + 1), run.device()}).title);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::string held = painter.hovers(lanes.row(i)) ? describe_row(run, chart.order, rows[i], under) : "";
      if (!held.empty()) text += "\n\n" + held;
    }
    tooltip(painter, text);
  }
}

StreamChart chart_of(const State& state) {
  return state.program ? StreamChart(state.program->sources, state.trace.steps) : StreamChart();
}

}  // namespace

TimelinePanel::TimelinePanel(TaskPool& pool)
    : charter_(pool, [](const Extent& extent, const auto&, const auto&) { return chart_of(*extent.state); }) {}

void TimelinePanel::prepare(const RunView& run) {
  const Steps& steps = run.trace().steps;
  const Extent now{run.player.run_number(), steps.size()};
  if (now.run != extent_.run) {
    charter_.drop();
    chart_ = std::make_shared<const StreamChart>();
    view_ = {};
  }
  if (now != extent_) {
    extent_ = now;
    std::size_t calls = 0;
    for (const auto& step : steps | std::views::take(max_prompt_calls)) calls += step->calls.size();
    if (calls <= max_prompt_calls && steps.size() <= max_prompt_calls) {
      // It may be drawn for longer than the player keeps these steps.
      const auto kept = std::make_shared<std::pair<std::shared_ptr<const State>, StreamChart>>(
          run.player.shared_state(), chart_of(run.state()));
      chart_ = {kept, &kept->second};
    } else {
      extent_.state = run.player.shared_state();
    }
  }
  if (!extent_.state) return;
  if (auto chart = answer_of(charter_.ask(extent_))) chart_ = std::move(chart);
}

void TimelinePanel::draw(const Painter& outer, Rect& area, RunView& run) {
  const Painter painter = outer.named("timeline");
  prepare(run);
  if (std::exchange(shows_streams_, run.shows_streams) != run.shows_streams) view_.look_again();
  const std::vector<StepRow>& rows = shows_streams_ ? chart_->folded : chart_->rows;
  const float room = area.height;
  Rect strip = area.cut_bottom(std::max(least_height, 47 + row_pitch * static_cast<float>(rows.size())), panel_gap);
  if (shows_streams_)
    view_.draw(painter.named("streams"), area.cut_bottom(StreamsView::height(*chart_, room), panel_gap), run, *chart_);

  // The panels above must find their place again.
  run.has_moved |= std::exchange(height_, room - area.height) != room - area.height;

  painter.fill(strip, painter.theme.panel, 8);
  strip = strip.inset(10, 8);
  draw_run_transport(painter, strip.cut_left(312, 16).cut_top(least_height - 16), run);
  const Button look = look_of(
      actions.streams, {.hint = "Lay the work out by its order, to see what may overlap", .is_on = shows_streams_});
  if (button(painter, strip.cut_right(button_width(painter, look.label), 10).cut_top(32), look))
    run.shows_streams = !shows_streams_;
  follow_run_keys(run);
  draw_lanes(painter, strip, run, *chart_, rows);
}

}  // namespace warpstep::ui
