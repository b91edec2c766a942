#include "front/ui/streams/streams_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "front/ui/streams/stream_marks.h"

namespace warpstep::ui {
namespace {

using narration::Cause;
using narration::Dependency;
using narration::ItemKind;
using narration::StreamItem;
using narration::StreamLane;

constexpr float least_lane = 22;
constexpr float greatest_lane = 42;
constexpr float least_unit = 62;
constexpr float greatest_unit = 140;
/// All but the lanes: the title, the scroll bar and the caveat.
constexpr float trimmings = 70;
constexpr float bar_size = 9;

Style lane_style(const Theme& theme, const StreamLane& lane) {
  return {lane.kind ? theme.device : theme.stack, 12, Face::bold};
}

void draw_arrow(const Painter& painter, Point from, Point to, Colour colour) {
  const float length = std::max(1.0F, std::hypot(to.x - from.x, to.y - from.y));
  const Point way{(to.x - from.x) / length, (to.y - from.y) / length};
  const auto back = [&](float distance, float aside) {
    return Point{to.x - way.x * distance - way.y * aside, to.y - way.y * distance + way.x * aside};
  };
  painter.path(std::array{back(length - 7, 0), back(12, 0)}, colour, 1.6F);
  painter.triangle(back(7, 0), back(15, 4), back(15, -4), colour);
}

}  // namespace

/// The layout, as it lies on the screen in one frame.
struct StreamsView::Plot {
  const StreamChart& chart;
  const OrderLayout& layout;
  Rect area;
  float unit = 0;
  float lane_height = 0;
  double left = 0;
  double top = 0;

  const StreamItem& item(ItemId id) const { return chart.order.items[id]; }
  double units_shown() const { return area.width / unit; }
  double lanes_shown() const { return area.height / lane_height; }
  bool is_roomy() const { return lane_height >= 32; }

  /// What is far outside is pulled in, to where a float is still exact.
  float x_of(double along) const {
    return area.x + static_cast<float>(std::clamp((along - left) * unit, -4000.0, area.width + 4000.0));
  }
  Rect strip(std::size_t lane) const {
    const double y = std::clamp((static_cast<double>(lane) - top) * lane_height, -4000.0, area.height + 4000.0);
    return {area.x, area.y + static_cast<float>(y), area.width, lane_height - 3};
  }
  Rect box(ItemId id) const {
    const Rect lane = strip(item(id).lane);
    const float x = x_of(layout.spans[id].left);
    return {x + 1, lane.y, x_of(layout.spans[id].right) - x - 2, lane.height};
  }
  /// Where arrows meet it.
  Point anchor(ItemId id) const {
    const Rect own = box(id);
    if (item(id).kind == ItemKind::host_wait) return {own.right(), own.centre().y};
    return {own.centre().x, own.centre().y - (is_roomy() && !item(id).is_work() ? 6.0F : 0.0F)};
  }

  std::size_t first_lane() const { return static_cast<std::size_t>(top); }
  std::size_t end_lane() const {
    return std::min(chart.order.lanes.size(), static_cast<std::size_t>(std::ceil(top + lanes_shown())));
  }
  /// The first of a lane's items that ends after `along`.
  auto first_past(const StreamLane& lane, double along) const {
    return std::ranges::partition_point(lane.items, [&](ItemId id) { return layout.spans[id].right <= along; });
  }
  std::vector<ItemId> visible() const {
    std::vector<ItemId> ids;
    for (std::size_t i = first_lane(); i < end_lane(); ++i) {
      const StreamLane& lane = chart.order.lanes[i];
      for (auto at = first_past(lane, left); at != lane.items.end() && layout.spans[*at].left < left + units_shown();
           ++at)
        ids.push_back(*at);
    }
    return ids;
  }

  /// The lines that pass behind the items.
  void draw_links(const Painter& painter, ItemId id, bool is_focus) const;
};

void StreamsView::Plot::draw_links(const Painter& painter, ItemId id, bool is_focus) const {
  constexpr std::size_t max_links = 64;
  const Theme& theme = painter.theme;
  const StreamItem& own = item(id);
  const Rect here = box(id);
  for (const Dependency& dependency : std::span(own.after).first(std::min(own.after.size(), max_links))) {
    const Rect there = box(dependency.item);
    if (dependency.cause == Cause::event) continue;
    if (own.kind == ItemKind::host_wait && dependency.cause != Cause::host) {
      const auto [x, y] = anchor(dependency.item);
      painter.path(std::array<Point, 3>{{{x, y}, {here.right() - 1, y}, {here.right() - 1, here.centre().y}}},
                   faded(theme.stack, is_focus ? 1 : 0.55F), is_focus ? 1.6F : 1);
    } else if (dependency.cause == Cause::default_stream ||
               (is_focus && dependency.cause == Cause::host && own.kind != ItemKind::host_wait)) {
      painter.dashed(std::array<Point, 2>{{{there.right(), there.centre().y}, {here.x, here.centre().y}}},
                     is_focus ? theme.text : theme.muted, 1.4F);
    }
  }
  if (own.conflict == no_item) return;
  const Rect rival = box(own.conflict);
  const Point badge{here.right() - 4, here.y + 4};
  if (own.conflict < id || is_focus)
    painter.dashed(std::array{badge, Point{rival.right() - 4, rival.y + 4}}, theme.error, 1.6F);
}

float StreamsView::height(const StreamChart& chart, float room) {
  const float wanted = trimmings + greatest_lane * static_cast<float>(chart.order.lanes.size());
  return std::min(std::max(wanted, 270.0F), 0.5F * room);
}

// Stepping selects the step's first item. Where it has none, the view shows the last before it.
void StreamsView::follow_step(const RunView& run, const StreamChart& chart) {
  const std::size_t cursor = run.player.cursor();
  const std::pair now(cursor, cursor < chart.step_count);
  const auto before = std::exchange(followed_, now);
  if (before == now) return;
  const std::vector<StreamItem>& items = chart.order.items;
  if (selected_ != no_item && items[selected_].step == cursor) {
    to_reveal_ = selected_;
    return;
  }
  const auto next = static_cast<ItemId>(std::ranges::lower_bound(items, cursor, {}, &StreamItem::step) - items.begin());
  selected_ = next < items.size() && items[next].step == cursor ? next : no_item;
  const bool is_overview = run.step() != nullptr && run.step()->is_last();
  to_reveal_ = selected_ != no_item ? selected_ : next == 0 || is_overview ? 0 : next - 1;
  const Step* step = run.step();
  if (step == nullptr || step->kind != StepKind::kernel || step->finished.empty()) return;
  for (ItemId id = next; id-- > 0;) {
    if (items[id].launch != step->finished.back().get()) continue;
    selected_ = to_reveal_ = id;
    break;
  }
}

void StreamsView::select(ItemId id, RunView& run, const StreamChart& chart) {
  selected_ = to_reveal_ = id;
  run.player.go_to({chart.order.items[id].step});
}

void StreamsView::select_by_keys(const Plot& plot, RunView& run) {
  const int by_call = way_of(actions.next_work);
  const int along = way_of(actions.work_along);
  const int across = way_of(actions.work_across);
  if (by_call == 0 && along == 0 && across == 0) return;
  const narration::StreamOrder& order = plot.chart.order;
  const std::ptrdiff_t count = std::ssize(order.items);
  std::ptrdiff_t next = selected_;
  if (selected_ == no_item) {
    next = std::ranges::lower_bound(order.items, run.player.cursor(), {}, &StreamItem::step) - order.items.begin();
    next += by_call + along + across < 0 ? count - 1 : 0;
  } else if (by_call != 0) {
    next += count + by_call;
  } else if (along != 0) {
    const std::vector<ItemId>& ids = order.lanes[plot.item(selected_).lane].items;
    next = ids[std::clamp<std::ptrdiff_t>(std::ranges::lower_bound(ids, selected_) - ids.begin() + along, 0,
                                          std::ssize(ids) - 1)];
  } else {
    std::size_t lane = plot.item(selected_).lane + static_cast<std::ptrdiff_t>(across);
    while (lane < order.lanes.size() && order.lanes[lane].items.empty()) lane += across;
    if (lane >= order.lanes.size()) return;
    const auto near = plot.first_past(order.lanes[lane], plot.layout.spans[selected_].right - 0.05);
    next = near == order.lanes[lane].items.end() ? order.lanes[lane].items.back() : *near;
  }
  select(static_cast<ItemId>(next % count), run, plot.chart);
}

void StreamsView::scroll(const Painter& painter, Plot& plot) {
  const auto lanes = static_cast<double>(plot.chart.order.lanes.size());
  if (const ItemId id = std::exchange(to_reveal_, no_item); id != no_item) {
    const OrderLayout::Span span = plot.layout.spans[id];
    if (std::max(span.left, span.right - 1) < left_ || span.right > left_ + plot.units_shown())
      left_ = span.right - plot.units_shown() / 2;
    const double lane = plot.item(id).lane;
    top_ = std::min(std::max(top_, lane + 1 - plot.lanes_shown()), lane);
  }
  if (painter.hovers(plot.area)) {
    const ImGuiIO& io = ImGui::GetIO();
    const bool is_tall = lanes > plot.lanes_shown() + 1e-3 && !io.KeyShift;
    (is_tall ? top_ : left_) -= io.MouseWheel;
    left_ -= io.MouseWheelH;
  }
  left_ = std::max(0.0, std::min(left_, plot.layout.width - plot.units_shown()));
  top_ = std::max(0.0, std::min(top_, lanes - plot.lanes_shown()));
  scroll_bar(painter, "streams across", {plot.area.x, plot.area.bottom(), plot.area.width, bar_size}, left_,
             plot.units_shown(), plot.layout.width);
  scroll_bar(painter, "streams down", {plot.area.right() + 3, plot.area.y, bar_size, plot.area.height}, top_,
             plot.lanes_shown(), lanes);
  plot.left = left_;
  plot.top = top_;
}

void StreamsView::focus_on(ItemId id, const RunView& run, const StreamChart& chart) {
  if (focus_.item == id && focus_.item_count == chart.order.items.size()) return;
  focus_ = {id, chart.order.items.size()};
  if (id == no_item) return;
  focus_.overlapping = chart.order.overlapping(id);
  focus_.words =
      narration::explain_item({run.sources(), run.trace().steps, run.device()}, chart.order, id, focus_.overlapping);
}

void StreamsView::draw_item(const Painter& painter, const Plot& plot, ItemId id, const RunView& run) const {
  const Theme& theme = painter.theme;
  const StreamItem& item = plot.item(id);
  const Rect box = plot.box(id);
  const Colour colour = colour_of(theme, item);
  const bool is_focus = id == focus_.item;
  const bool is_lit = std::ranges::binary_search(focus_.overlapping, id);
  const bool is_faint = focus_.item == no_item ? item.step > run.player.cursor() : !is_focus && !is_lit;
  const Colour ink = is_faint ? theme.muted : theme.text;
  const std::string label = narration::item_label(plot.chart.order, item);
  const std::string& lane = plot.chart.order.lanes[item.lane].name;
  painter.record(box, fmt::format("[item {} in {}]", label, lane));
  if (is_lit) painter.record(box, fmt::format("[overlap {} in {}]", label, lane));

  if (item.kind == ItemKind::record || item.kind == ItemKind::event_wait) {
    draw_event(painter, plot.anchor(id), 6, item.kind, colour);
    if (plot.is_roomy()) painter.text_centred({box.centre().x, box.centre().y + 9}, label, {ink, 10}, box.width + 2);
  } else {
    painter.fill(box, theme.panel, 4);
    painter.fill(box, faded(colour, is_lit || is_focus ? 0.42F : is_faint ? 0.07F : 0.22F), 4);
    painter.outline(box, faded(colour, is_faint ? 0.4F : 1), 4, is_lit ? 2.4F : 1);
    // A long wait keeps its label in view.
    const float from = std::max(box.x, std::min(plot.area.x, box.right() - plot.unit));
    const float to = std::min(box.right(), std::max(plot.area.right(), box.x + plot.unit));
    const float room = to - from - 4;
    const Style style{ink, plot.unit < 84 ? 11.0F : 12.0F, Face::bold};
    std::string title = item.kind == ItemKind::copy ? arrow_of(item) + " " + label : label;
    if (painter.width(title, style) > room && item.kind == ItemKind::copy) title.erase(title.find(' ') + 1, 3);
    if (painter.width(title, style) > room && item.kind == ItemKind::host_wait) title.erase(0, std::strlen("cuda"));
    if (painter.width(title, style) > room && item.kind == ItemKind::host_wait) title = "waits";
    const std::string detail = item.has_failed()    ? "failed"
                               : item.is_pageable() ? "pageable"
                               : item.is_work() && item.call->bytes != 0
                                   ? format_bytes(item.call->bytes)
                                   : fmt::format("line {}", item.call->location.line);
    const Point middle{(from + to) / 2, box.centre().y};
    if (room > 30) painter.text_centred({middle.x, middle.y - (plot.is_roomy() ? 6.5F : 0)}, title, style, room);
    if (room > 30 && plot.is_roomy()) painter.text_centred({middle.x, middle.y + 7.5F}, detail, {ink, 10}, room);
  }
  if (is_focus || id == selected_) painter.outline(box, theme.text, 4, is_focus ? 2.4F : 1);
}

void StreamsView::draw_plot(const Painter& painter, Rect area, RunView& run, const StreamChart& chart) {
  const Theme& theme = painter.theme;
  const std::vector<StreamLane>& lanes = chart.order.lanes;
  float widest = 50;
  for (const StreamLane& lane : std::span(lanes).first(std::min<std::size_t>(lanes.size(), 128)))
    widest = std::max(widest, painter.width(lane.name, lane_style(theme, lane)));
  if (std::ranges::count(lanes, StreamKind::non_blocking, &StreamLane::kind) != 0) widest = std::max(widest, 66.0F);
  const Rect labels = area.cut_left(std::min(widest, 130.0F), 10);
  area.cut_bottom(bar_size);
  area.cut_right(bar_size + 3);
  const OrderLayout& layout = takes_turns_ ? chart.in_turns : chart.earliest;
  Plot plot{chart, layout, area, std::clamp(static_cast<float>(area.width / layout.width), least_unit, greatest_unit),
            std::clamp(area.height / static_cast<float>(lanes.size()), least_lane, greatest_lane)};
  painter.record(area, takes_turns_ ? "[copies in turns]" : "[copies at once]");
  select_by_keys(plot, run);
  scroll(painter, plot);

  const std::vector<ItemId> visible = plot.visible();
  const auto under = std::ranges::find_if(visible, [&](ItemId id) { return plot.box(id).contains(painter.mouse()); });
  const bool is_clicked = painter.item("streams", area);
  const ItemId pointed_at = under != visible.end() && ImGui::IsItemHovered() ? *under : no_item;
  if (is_clicked) {
    selected_ = no_item;
    if (pointed_at != no_item) select(pointed_at, run, chart);
  }
  // A pointer that rests on an item must not hide what the keys select.
  const bool is_pointing = mouse_has_moved() || (focus_.item == pointed_at && selected_ == seen_selected_);
  seen_selected_ = selected_;
  focus_on(pointed_at != no_item && is_pointing ? pointed_at : selected_, run, chart);

  const Clip rows(painter, {labels.x, area.y - 3, area.right() - labels.x + 3, area.height + 3});
  for (std::size_t i = plot.first_lane(); i < plot.end_lane(); ++i) {
    const Rect strip = plot.strip(i);
    const Style style = lane_style(theme, lanes[i]);
    const bool has_note = lanes[i].kind == StreamKind::non_blocking && plot.is_roomy();
    painter.fill(strip, faded(theme.card, 0.6F), 4);
    painter.text({labels.x, strip.centre().y - (has_note ? 6.5F : 0)}, lanes[i].name, style, labels.width);
    if (has_note) painter.text({labels.x, strip.centre().y + 7.5F}, "non-blocking", {theme.muted, 10});
  }
  const Clip inside(painter, area.inset(-3, -3));
  for (const ItemId id : visible) plot.draw_links(painter, id, id == focus_.item);
  for (const ItemId id : visible) draw_item(painter, plot, id, run);
  for (const ItemId id : visible) {
    const StreamItem& item = plot.item(id);
    const bool may_await = item.call->order.awaited != 0;
    const auto event = may_await ? std::ranges::find(item.after, Cause::event, &Dependency::cause) : item.after.end();
    if (event != item.after.end()) {
      draw_arrow(painter, plot.anchor(event->item), plot.anchor(id), theme.warning);
      painter.record(plot.box(id), fmt::format("[event arrow {}]", chart.order.events[item.event]));
    }
    if (item.conflict != no_item) draw_conflict_badge(painter, {plot.box(id).right() - 4, plot.box(id).y + 4});
  }
}

void StreamsView::draw_words(const Painter& outer, Rect area, const StreamChart& chart) const {
  const Theme& theme = outer.theme;
  outer.fill(area, theme.card, 6);
  narration::Narration overview;
  if (focus_.item == no_item) {
    const std::size_t most = chart.earliest.most_at_once;
    overview = {most > 1 ? "Some of this work may overlap" : "None of this work can overlap",
                {most > 1 ? "Nothing orders items that stand above one another."
                          : "Each piece of work waits for the one before it. To overlap, work needs different streams, "
                            "and no wait or call in the default stream between them.",
                 "Point at an item to light all that may overlap with it, and to read what it waits for. Click to go "
                 "to its step.",
                 "**Tab** and **Shift Tab** select in the order of the calls, and **Alt** with **W A S D** by place.",
                 "A solid diamond records an event, and a hollow one waits for it. A dashed line is a wait that the "
                 "default stream causes."}};
    if (chart.order.is_cut_short)
      overview.sentences.push_back(
          fmt::format("**Only the first {} calls are shown.**", format_count(max_listed_calls)));
  }
  const narration::Narration& words = focus_.item == no_item ? overview : focus_.words;
  ScrollColumn column(outer, "stream words", area.inset(0, 4), 10);
  const Rect shown = column.visible();
  if (const int way = way_of(actions.scroll_work)) column.scroll_to(std::max(0.0F, shown.y + way * shown.height / 2));
  column.rest.y = 4;
  column.add(words.title, {theme.text, 14, Face::bold}, 4);
  for (const std::string& sentence : words.sentences) column.add(sentence, {theme.text, 12.5F}, 4);
}

void StreamsView::draw(const Painter& painter, Rect area, RunView& run, const StreamChart& chart) {
  Rect words = area;
  Rect header = panel(painter, area, "Streams, by order");
  if (chart.order.items.empty()) {
    placeholder(painter, area,
                "Launches, copies, events and waits appear here as the program makes them, with those that may overlap "
                "above one another. **End** runs the whole program.");
    return;
  }
  const float words_width = std::clamp(area.width * 0.3F, 240.0F, 420.0F);
  words = words.inset(8, 8).cut_right(words_width);
  header.cut_right(words_width + bar_size);
  area = area.inset(12, 0);
  area.cut_right(words_width);

  const char* hint = "Draw copies in one direction one after another, as one copy engine runs them";
  if (header_button(painter, header, actions.take_turns, {.hint = hint, .is_on = takes_turns_})) {
    takes_turns_ = !takes_turns_;
    to_reveal_ = selected_;
  }
  const Rect caveat = area.cut_bottom(22);
  painter.label(caveat,
                "Widths are not times. A GPU may still serialise what may overlap: copies in one direction "
                "share an engine, and one kernel can fill the GPU.",
                {painter.theme.muted, 12});
  area.cut_top(3);
  follow_step(run, chart);
  draw_plot(painter, area, run, chart);
  draw_words(painter, words, chart);
}

}  // namespace warpstep::ui
