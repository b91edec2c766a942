#include "core/figures/stream_layout.h"

#include <algorithm>
#include <compare>
#include <unordered_map>
#include <utility>

namespace warpstep::figures {
namespace {

using narration::Direction;
using narration::ItemKind;
using narration::StreamItem;
using narration::StreamOrder;

constexpr double event_width = 0.42;
constexpr double wait_width = 0.1;
constexpr std::size_t no_row = SIZE_MAX;

/// Names the rows, and returns each lane's.
std::vector<std::size_t> assign_rows(const StreamOrder& order, std::size_t max_rows, std::vector<StepRow>& rows) {
  std::vector<std::size_t> shown;
  for (std::size_t i = 0; i < order.lanes.size(); ++i) {
    if (order.lanes[i].kind) shown.push_back(i);
  }
  const auto is_unused = [&](std::size_t lane) { return order.lanes[lane].items.empty(); };
  if (shown.size() > max_rows && !std::ranges::all_of(shown, is_unused)) std::erase_if(shown, is_unused);
  std::vector<std::size_t> row_of(order.lanes.size(), no_row);
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if (i < max_rows) rows.push_back({order.lanes[shown[i]].name});
    row_of[shown[i]] = rows.size() - 1;
  }
  if (shown.size() > max_rows)
    rows.back().name = format_count(shown.size() - max_rows + 1) + (max_rows == 1 ? " streams" : " more");
  return row_of;
}

void add_work(StepRow& row, const StreamOrder& order, ItemId id, std::uint32_t last_step) {
  const StreamItem& item = order.items[id];
  if (!row.bars.empty() && row.bars.back().first == item.step) {
    StepBar& bar = row.bars.back();
    const auto rank = [](const StreamItem& one) { return std::pair(one.has_failed(), one.kind == ItemKind::launch); };
    if (rank(item) > rank(order.items[bar.item])) bar.item = id;
    ++bar.count;
  } else {
    if (!row.bars.empty()) row.bars.back().last = std::min(row.bars.back().last, item.step - 1);
    row.bars.push_back({item.step, item.step, id});
  }
  StepBar& bar = row.bars.back();
  bar.has_conflict |= item.conflict != no_item;
  if (item.has_failed()) return;
  if (item.finished_by == no_item) {
    bar.last = last_step;
    return;
  }
  const std::uint32_t waited = order.items[item.finished_by].step;
  if (waited > item.step) bar.last = std::max(bar.last, waited - 1);
  if (row.waits.empty() || order.items[row.waits.back()].step < waited) row.waits.push_back(item.finished_by);
}

/// Work stands in columns. Events and waits stand in the gap before a column, which is as wide as they need.
struct Place {
  std::size_t column = 0;
  double offset = 0;  ///< Into the gap.

  auto operator<=>(const Place&) const = default;
};

/// The columns that one copy engine is busy in.
class Engine {
 public:
  /// The first free column from `column` on.
  std::size_t take(std::size_t column) {
    std::size_t free = column;
    while (next_.contains(free)) free = next_[free];
    while (column != free) column = std::exchange(next_[column], free + 1);
    next_[free] = free + 1;
    return free;
  }

 private:
  std::unordered_map<std::size_t, std::size_t> next_;  ///< For a busy column, one before which all are busy.
};

}  // namespace

std::vector<StepRow> lay_out_steps(const StreamOrder& order, const Steps& steps, std::size_t max_rows) {
  std::vector<StepRow> rows;
  const std::vector<std::size_t> row_of = assign_rows(order, max_rows, rows);
  std::vector<std::size_t> launch_rows;
  for (ItemId id = 0; id < order.items.size(); ++id) {
    const StreamItem& item = order.items[id];
    if (item.kind == ItemKind::host_wait) continue;
    StepRow& row = rows[row_of[item.lane]];
    if (item.is_work()) {
      add_work(row, order, id, steps.size() - 1);
    } else if (row.events.empty() || order.items[row.events.back()].step != item.step) {
      row.events.push_back(id);
    }
    if (item.launch == nullptr) continue;
    launch_rows.resize(std::max<std::size_t>(launch_rows.size(), item.launch->number + 1), no_row);
    launch_rows[item.launch->number] = row_of[item.lane];
  }
  for (std::uint32_t i = 0; i < steps.size() && !steps[i]->is_last(); ++i) {
    for (const auto& launch : steps[i]->finished) {
      if (launch->number >= launch_rows.size() || launch_rows[launch->number] == no_row) continue;
      std::vector<StepRow::Ran>& kernels = rows[launch_rows[launch->number]].kernels;
      if (kernels.empty() || kernels.back().step != i) kernels.push_back({i});
      kernels.back().has_faulted |= launch->run && launch->run->fault != 0;
    }
  }
  for (StepRow& row : rows) {
    std::ranges::copy_if(row.bars, std::back_inserter(row.failed_bars),
                         [&](const StepBar& bar) { return order.items[bar.item].has_failed(); });
    std::ranges::copy_if(row.bars, std::back_inserter(row.conflicts), &StepBar::has_conflict);
    std::ranges::copy_if(row.kernels, std::back_inserter(row.faults), &StepRow::Ran::has_faulted);
  }
  return rows;
}

OrderLayout lay_out_order(const StreamOrder& order, Engines engines) {
  std::vector<Place> ends;
  ends.reserve(order.items.size());
  std::vector<Place> lane_ends(order.lanes.size());
  std::vector<double> gaps(1);
  std::vector<std::size_t> heights(1);
  Engine to_device;
  Engine to_host;
  for (const StreamItem& item : order.items) {
    Place place = lane_ends[item.lane];
    for (const narration::Dependency& dependency : item.after) place = std::max(place, ends[dependency.item]);
    if (item.is_work()) {
      if (engines == Engines::one_each_way && item.kind == ItemKind::copy && !item.has_failed()) {
        if (item.direction() == Direction::to_device) place.column = to_device.take(place.column);
        if (item.direction() == Direction::to_host) place.column = to_host.take(place.column);
      }
      gaps.resize(std::max(gaps.size(), place.column + 2));
      heights.resize(gaps.size());
      if (!item.has_failed()) ++heights[place.column];
      place = {place.column + 1};
    } else {
      place.offset += item.kind == ItemKind::host_wait ? wait_width : event_width;
      gaps[place.column] = std::max(gaps[place.column], place.offset);
    }
    ends.push_back(lane_ends[item.lane] = place);
  }

  std::vector<double> starts(gaps.size());
  for (std::size_t i = 1; i < gaps.size(); ++i) starts[i] = starts[i - 1] + gaps[i - 1] + 1;
  OrderLayout layout{.width = starts.back() + gaps.back(), .most_at_once = std::ranges::max(heights)};
  std::vector<double> released(order.lanes.size());
  layout.spans.reserve(order.items.size());
  for (ItemId id = 0; id < order.items.size(); ++id) {
    const StreamItem& item = order.items[id];
    const double right = starts[ends[id].column] + ends[id].offset;
    const double left = item.kind == ItemKind::host_wait ? std::exchange(released[item.lane], right)
                                                         : right - (item.is_work() ? 1 : event_width);
    layout.spans.push_back({left, right});
  }
  return layout;
}

StreamChart::StreamChart(const Sources& sources, const Steps& steps)
    : order(narration::order_streams(sources, steps)),
      rows(lay_out_steps(order, steps, max_rows)),
      folded(lay_out_steps(order, steps, 1)),
      earliest(lay_out_order(order, Engines::unlimited)),
      in_turns(lay_out_order(order, Engines::one_each_way)),
      step_count(steps.size()) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (!steps[i]->calls.empty()) calling_steps.push_back(i);
    if (std::ranges::any_of(steps[i]->calls, is_failure, &Call::status)) failing_steps.push_back(i);
  }
}

}  // namespace warpstep::figures
