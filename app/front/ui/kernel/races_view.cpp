#include <fmt/format.h>

#include <algorithm>

#include "core/figures/cell_overlay.h"
#include "core/model/value.h"
#include "core/narration/launch_narration.h"
#include "front/ui/kernel/panels.h"

namespace warpstep::ui {
namespace {

using replay::Contrast;
using replay::schedules;

constexpr float difference_height = 19;
constexpr std::size_t max_differences = 6;

bool has_race(const Launch& launch) { return launch.run && !launch.run->races.empty(); }

void draw_verdict(Column& column, const LaunchView& view, const Contrast& contrast) {
  const Theme& theme = column.theme;
  const bool is_racy = has_race(view.launch());
  if (contrast.other.end == simulator::End::over_budget && contrast.tried == 1) {
    column.add("This order did not finish", {theme.warning, 16, Face::bold}, 4);
    column.add("It was stopped after many times the usual work. Threads may be waiting for one that has not begun.",
               {theme.text, 13});
  } else if (contrast.differs()) {
    column.add("One kernel, one input, two results", {is_racy ? theme.error : theme.warning, 16, Face::bold}, 4);
    column.add(is_racy ? "CUDA allows both of these orders, so a GPU may give either result, or yet another."
               : contrast.usual.end != simulator::End::finished
                   ? "The launch ends early, so what it has written by then depends on which threads came first."
                   : "No race was found. Atomic operations may come in any order, which changes how a float sum "
                     "rounds and who gets which slot.",
               {theme.text, 13});
  } else {
    column.add(contrast.tried == 1 ? "These two orders agree" : fmt::format("All {} orders agree", contrast.tried + 1),
               {is_racy ? theme.warning : theme.good, 16, Face::bold}, 4);
    column.add(is_racy ? "That is luck: the race is still there, and another order or other input may show it."
                       : "No race was found in this launch.",
               {theme.text, 13});
  }
}

void draw_race_findings(Column& column, const LaunchView& view) {
  constexpr std::size_t max_findings = 2;
  const Theme& theme = column.theme;
  std::size_t count = 0;
  for (const Finding& finding : view.run.trace().findings) {
    const auto is_about = [&](const Race& race) {
      return finding.location == race.first.by.location || finding.location == race.second.by.location;
    };
    if (!has_race(view.launch()) || std::ranges::none_of(view.launch().run->races, is_about) || ++count > max_findings)
      continue;
    column.add(fmt::format("{}: {}", view.run.line_name(finding.location), finding.kind),
               {theme.of(finding.severity), 12.5F, Face::bold}, 2);
    column.add(finding.message, {theme.text, 12.5F}, 4);
    if (!finding.fix.empty()) column.add("**Fix:** " + finding.fix, {theme.text, 12.5F});
  }
  if (count != 0 || !has_race(view.launch())) return;
  // The finding comes with the kernel's own step, which the host has not reached.
  const Race& race = view.launch().run->races[0];
  const LaunchShape& shape = view.launch().shape;
  const auto deed = [&](const RacingAccess& access) {
    return fmt::format("{} {} it on line {}",
                       narration::thread_name(shape, simulator::number_of(access.by.block, shape.grid),
                                              simulator::number_of(access.by.thread, shape.block)),
                       access.access == AccessKind::read ? "reads" : "writes", access.by.location.line);
  };
  const Region* region = view.regions.at(race.place.address);
  column.add(region != nullptr
                 ? "A race on `" + replay::cell_name(*region, race.place.address - region->range.begin) + "`"
                 : "A race on one cell",
             {theme.error, 12.5F, Face::bold}, 2);
  column.add(fmt::format("Nothing orders these two: {}, and {}.", deed(race.first), deed(race.second)),
             {theme.text, 12.5F});
}

using Row = std::array<std::string, 3>;

/// The first number in the cell that holds `offset`, with where it starts.
std::pair<const Type*, std::uint64_t> number_at(const Region& region, std::uint64_t offset) {
  const Type* type = &region.type->innermost();
  std::uint64_t start = offset - offset % replay::cell_size(region);
  while (type->kind == TypeKind::record) {
    const auto member = std::ranges::find_if(
        type->members, [&](const Member& one) { return offset - start - one.offset < one.type->size; });
    if (member == type->members.end()) return {&byte_type(), offset};
    type = &member->type->innermost();
    start = offset - (offset - start - member->offset) % std::max<std::uint64_t>(1, type->size);
  }
  return type->size - 1 < sizeof(std::uint64_t) ? std::pair(type, start) : std::pair(&byte_type(), offset);
}

std::vector<Row> list_differences(const replay::Regions& regions, const Contrast& contrast) {
  std::vector<Row> rows;
  const auto ending = [](const replay::ScheduledRun& run) {
    return run.end == simulator::End::finished ? "finishes" : "ends at " + narration::describe_end(run.end, "");
  };
  if (contrast.usual.end != contrast.other.end)
    rows.push_back({"the launch", ending(contrast.usual), ending(contrast.other)});
  const std::size_t share =
      std::max<std::size_t>(1, max_differences / std::max<std::size_t>(1, contrast.differences.size()));
  for (const auto& [id, runs] : contrast.differences) {
    const Region& region = *regions.find(id);
    const std::size_t limit = std::min(max_differences, rows.size() + share);
    std::uint64_t at = 0;
    for (auto run = runs->begin(); run != runs->end() && rows.size() < limit; ++run) {
      for (at = std::max(at, run->begin); at < run->end() && rows.size() < limit;) {
        const auto [type, start] = number_at(region, at);
        const auto value = [&](const replay::ScheduledRun& side) {
          const Contents& result = *side.results.at(id);
          if (!result.mask.written(start)) return std::string("no value");
          return format_number(*type, result.read_bits(start, type->size).value_or(0), type->size == 8 ? 17 : 9);
        };
        rows.push_back({replay::cell_name(region, start), value(contrast.usual), value(contrast.other)});
        at = start + type->size;
      }
    }
  }
  const auto first_line = [](const std::string& text) { return text.substr(0, text.find('\n')); };
  if (rows.empty() && contrast.differs())
    rows.push_back({"prints first", first_line(contrast.usual.printed), first_line(contrast.other.printed)});
  return rows;
}

void draw_table(const Painter& painter, Rect area, const LaunchView& view, const Contrast& contrast,
                const std::vector<Row>& rows) {
  const Theme& theme = painter.theme;
  std::uint64_t cells = 0;
  for (const auto& [id, runs] : contrast.differences)
    cells += replay::cells_in(*runs, replay::cell_size(*view.regions.find(id)));
  panel(painter, area,
        cells == 0 ? "What differs" : diagnosis::counted(cells, "cell") + (cells == 1 ? " differs" : " differ"));
  area = area.inset(12, 0);
  const auto draw_row = [&](const Row& row, Style style) {
    Rect line = area.cut_top(difference_height);
    for (const std::string& text : row)
      painter.text({line.cut_left(area.width / 3).x, line.centre().y}, text, style, area.width / 3 - 10);
  };
  draw_row({"", schedules()[0].name, schedules()[contrast.other.schedule].name}, {theme.muted, 12.5F, Face::bold});
  for (const Row& row : rows) draw_row(row, {theme.text, 13, Face::code});
}

/// `shown` is the schedule of the result on screen, or 0.
void draw_choices(Column& column, std::size_t shown, std::optional<std::size_t>& chosen) {
  const Theme& theme = column.theme;
  column.add(fmt::format("**{}.** {}", schedules()[0].name, schedules()[0].meaning), {theme.muted, 12}, 4);
  if (shown != 0)
    column.add(fmt::format("**{}.** {}", schedules()[shown].name, schedules()[shown].meaning), {theme.muted, 12}, 6);
  const std::size_t others = schedules().size() - 1;
  Rect row;
  for (std::size_t i = 1; i <= others; ++i) {
    if (i % 2 == 1) row = column.rest.cut_top(24, 4);
    if (button(column.painter, row.cut_left(column.rest.width / 2 - 2, 4),
               look_of(actions.choose_row, {schedules()[i].name, schedules()[i].meaning, Icon::none, i == shown})))
      chosen = i;
  }
  if (const int way = way_of(actions.choose_row))
    chosen = way > 0 ? shown % others + 1 : shown <= 1 ? others : shown - 1;
  column.rest.y += Column::gap;
}

}  // namespace

void draw_races_view(const Painter& outer, Rect area, LaunchView& view) {
  const Painter painter = outer.named("races");
  const auto reply = view.inspector.race.reply_to(view.open.schedule);
  const Contrast* contrast = reply && reply->is_final && reply->problem.empty() ? &reply->answer.contrast : nullptr;
  Rect words = area.cut_left(340, panel_gap);
  panel(painter, words, "Two orders");
  {
    ScrollColumn column(painter, "orders", words);
    column.scroll_by_keys(actions.scroll_words);
    if (contrast != nullptr) draw_verdict(column, view, *contrast);
    draw_choices(column, contrast != nullptr ? contrast->other.schedule : view.open.schedule.value_or(0),
                 view.open.schedule);
    draw_race_findings(column, view);
  }
  if (contrast == nullptr) {
    panel(painter, area, "Side by side");
    placeholder(painter, area,
                reply && reply->is_final ? "It cannot be replayed: " + reply->problem + "."
                                         : fmt::format("Running the launch in the order **{}**…",
                                                       schedules()[reply ? reply->answer.running : 0].name));
    return;
  }
  if (const std::vector<Row> rows = list_differences(view.regions, *contrast); !rows.empty())
    draw_table(painter, area.cut_bottom(42 + difference_height * static_cast<float>(rows.size() + 1), panel_gap), view,
               *contrast, rows);
  Step step;
  view.buffers.draw(
      painter.named("buffers"), area, view.run, view.transfer,
      twin_buffers(painter.theme, view.regions, {contrast->usual.results, schedules()[0].name},
                   {contrast->other.results, schedules()[contrast->other.schedule].name}, contrast->differences, step));
}

}  // namespace warpstep::ui
