#include "front/ui/speed/speed_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/figures/code_colours.h"
#include "core/model/value.h"
#include "core/text/encoding.h"
#include "front/ui/kit/prose.h"

namespace warpstep::ui {
namespace {

constexpr float code_height = 20;
constexpr float access_height = 19;
constexpr float table_gutter = 42;
constexpr float scroll_bar_room = 14;
constexpr float figure_size = 12.5F;
constexpr float roomy_width = 780;
constexpr float narrow_width = 520;
constexpr int max_kernel_lines = 2000;
/// Lines that did not run are shown between two that did, if there are no more than this.
constexpr int longest_bridge = 6;

/// Where each column is, in one row.
struct SpeedColumns {
  explicit SpeedColumns(Rect row) : label(row) {
    const bool is_roomy = row.width >= roomy_width;
    label.cut_left(table_gutter + 22);
    label.cut_right(5);
    lanes = Rect(label).cut_right(is_roomy ? 92 : 76);
    // In a narrow table, a request's figures stand beneath its line's share of lanes.
    is_stacked = row.width < narrow_width;
    if (!is_stacked) label.cut_right(lanes.width, 6);
    excess = label.cut_right(is_roomy ? 150 : 0);
    ideal = label.cut_right(42);
    bar = label.cut_right(is_roomy ? 88 : 0);
    each = label.cut_right(108);
    requests = label.cut_right(84, 4);
  }

  Rect label, requests, each, bar, ideal, excess, lanes;
  bool is_stacked = false;
};

void put_right(const Painter& painter, Rect cell, const std::string& text, const Style& style) {
  if (cell.width > 0) painter.text_right({cell.right(), cell.centre().y}, text, style);
}

void draw_heading(const Painter& painter, Rect row) {
  const SpeedColumns columns(row);
  const Style style{painter.theme.muted, 11.5F};
  put_right(painter, columns.requests, "requests", style);
  put_right(painter, columns.each, "per request", style);
  put_right(painter, columns.ideal, "ideal", style);
  put_right(painter, columns.excess, "wasted in all", style);
  if (!columns.is_stacked) put_right(painter, columns.lanes, "active lanes", style);
  painter.line({row.x, row.bottom() - 1}, {row.right(), row.bottom() - 1}, painter.theme.border);
  if (painter.hovers({columns.requests.x, row.y, row.right() - columns.requests.x, row.height})) {
    tooltip(
        painter,
        "A **request** is one warp at one load or store. Global memory serves it in 32-byte **sectors**, and shared "
        "memory in **wavefronts**, one more for each **bank conflict**. **Ideal** is what the same bytes would need "
        "if they lay side by side. **Active lanes** is the share of a warp's 32 that run the line.");
  }
}

void draw_lanes(const Painter& painter, Rect cell, const TrafficCounts& counts) {
  const Theme& theme = painter.theme;
  const bool is_idle = speed::has_idle_lanes(counts);
  const double share = speed::active_share(counts);
  put_right(painter, cell.cut_right(36, 3), speed::format_share(share),
            {is_idle ? theme.warning : theme.muted, 12, is_idle ? Face::bold : Face::text});
  const Rect track{cell.x + 8, cell.centre().y - 2, cell.width - 8, 4};
  painter.fill(track, theme.border, 2);
  painter.fill({track.x, track.y, track.width * static_cast<float>(share), track.height},
               is_idle ? theme.warning : faded(theme.muted, 0.8F), 2);
}

void draw_requests(const Painter& painter, Rect row, const std::string& label, bool is_shared,
                   const Requests& requests) {
  constexpr float most_pieces = 32;
  const Theme& theme = painter.theme;
  const SpeedColumns columns(row);
  const bool is_wasteful = speed::is_wasteful(requests);
  const Style plain{theme.text, figure_size};
  const Style marked = is_wasteful ? Style{theme.warning, figure_size, Face::bold} : plain;
  if (is_wasteful) {
    const Point at{columns.label.x - 10, row.centre().y};
    painter.triangle({at.x, at.y - 5}, {at.x + 5, at.y + 4}, {at.x - 5, at.y + 4}, theme.warning);
  }
  {
    const Clip clip(painter, columns.label);
    const Prose words(painter, label, {is_wasteful ? theme.warning : theme.muted, figure_size}, FLT_MAX);
    words.draw({columns.label.x, row.centre().y - words.height() / 2});
  }
  put_right(painter, columns.requests, format_count(requests.count), plain);
  const std::string each = speed::format_mean(speed::pieces_per_request(requests));
  put_right(painter, columns.each,
            fmt::format("{} {}{}", each, is_shared ? "wavefront" : "sector", each == "1" ? "" : "s"), marked);
  put_right(painter, columns.ideal, speed::format_mean(speed::ideal_per_request(requests)), {theme.muted, figure_size});
  const std::uint64_t excess = speed::excess(requests);
  put_right(painter, columns.excess,
            excess == 0 ? (is_shared ? "no conflicts" : "none")
                        : fmt::format("{} {}{}", format_count(excess), is_shared ? "conflict" : "sector",
                                      excess == 1 ? "" : "s"),
            excess == 0 ? Style{theme.muted, figure_size} : marked);
  if (columns.bar.width == 0) return;
  const Rect track{columns.bar.x + 10, row.centre().y - 4, columns.bar.width - 10, 8};
  const auto part = [&](double pieces) {
    return Rect{track.x, track.y, std::max(2.0F, track.width * static_cast<float>(pieces) / most_pieces), track.height};
  };
  painter.fill(track, faded(theme.border, 0.5F));
  painter.fill(part(speed::pieces_per_request(requests)), theme.warning);
  painter.fill(part(speed::ideal_per_request(requests)), theme.device);
}

/// The accesses of a line that have one description, such as a stencil's loads.
struct AccessGroup {
  std::string label;
  Requests requests;
  std::size_t worst = 0;
};

std::vector<AccessGroup> groups_of(const speed::LineCounts& line) {
  std::vector<AccessGroup> groups;
  for (std::size_t i = 0; i < line.accesses.size(); ++i) {
    const AccessCounts& access = line.accesses[i];
    const std::string label = speed::describe(access);
    auto group = std::ranges::find(groups, label, &AccessGroup::label);
    if (group == groups.end()) group = groups.insert(group, {label, {}, i});
    group->requests += access.requests;
    if (speed::excess(access.requests) > speed::excess(line.accesses[group->worst].requests)) group->worst = i;
  }
  return groups;
}

/// The kernel's body, and what ran of the functions that it calls.
std::set<SourceLocation> lines_to_show(const Launch& launch, const speed::Tally& tally) {
  std::set<SourceLocation> lines;
  const auto [file, first] = launch.definition;
  for (int line = first; first > 0 && line <= std::min(launch.last_line, first + max_kernel_lines); ++line)
    lines.insert({file, line});
  SourceLocation last;
  for (const auto& [location, counts] : tally.lines) {
    const bool bridges = last.known() && last.file == location.file && location.line - last.line <= longest_bridge;
    for (int line = bridges ? last.line : location.line; line < location.line; ++line)
      lines.insert({location.file, line});
    lines.insert(location);
    last = location;
  }
  return lines;
}

}  // namespace

void draw_count_state(const Painter& painter, Rect& room, const Study<Counted>& counts) {
  if (!counts.value || counts.value->is_whole) return;
  const std::string text = counts.is_busy
                               ? fmt::format("counting: {} of the blocks", speed::format_share(counts.value->progress))
                               : "only as far as the kernel ran";
  const Rect cell = room.cut_right(chip_width(painter, text), 8);
  chip(painter, {cell.x, cell.centre().y}, text, counts.is_busy ? painter.theme.accent : painter.theme.warning);
}

const ShownLines& SpeedTable::lines_of(int file) {
  const auto [known, is_new] = files_.try_emplace(file);
  if (is_new) known->second = {program_->sources, file};
  return known->second;
}

void SpeedTable::draw_code(const Painter& painter, Rect row, SourceLocation location, bool has_run) {
  const Theme& theme = painter.theme;
  painter.text_right({row.x + table_gutter - 10, row.centre().y}, std::to_string(location.line),
                     {theme.muted, 11.5F, Face::code});
  const ShownLines& lines = lines_of(location.file);
  if (location.line > lines.count()) return;
  const std::string_view line = lines.text(location.line);
  row.cut_left(table_gutter);
  Style style{theme.text, 13, Face::code};
  const float advance = painter.width("0000000000", style) / 10;
  for (const Token& token : lines.tokens(location.line)) {
    const std::string_view before = line.substr(0, token.text.data() - line.data());
    const float x = advance * static_cast<float>(text::character_count(before));
    style.colour = faded(colour_of(theme, token), has_run ? 1 : 0.7F);
    const std::string text = painter.fit(token.text, style, row.width - x - advance);
    painter.text({row.x + x, row.centre().y}, text, style);
    if (text == token.text) continue;
    if (painter.hovers(row)) tooltip(painter, fmt::format("`{}`", line.substr(line.find_first_not_of(' '))));
    break;
  }
}

std::optional<SpeedChoice> SpeedTable::draw(const Painter& painter, Rect area,
                                            const std::shared_ptr<const Program>& program, const Launch& launch,
                                            const Study<Counted>& counts, SpeedChoice chosen) {
  if (!counts.value) {
    placeholder(painter, area,
                counts.is_busy ? "Replaying the launch, to count its requests…"
                               : "There are no counts: " + counts.problem + ".");
    return std::nullopt;
  }
  if (std::exchange(program_, program) != program) files_.clear();
  // A scroll area learns its content's height a frame late.
  if (std::exchange(shown_, chosen) != chosen) frames_to_follow_ = 2;
  const Theme& theme = painter.theme;
  const speed::Tally& tally = counts.value->tally;
  area = area.inset(4, 0);
  const float width = area.width - scroll_bar_room;
  draw_heading(painter, area.cut_top(20, 2).cut_left(width));

  const ScrollArea scroll(painter, id_, area);
  const Painter& inner = scroll.painter();
  const Rect visible = scroll.visible();
  Rect rest{0, 0, width, 0};
  std::optional<SpeedChoice> clicked;
  const auto is_clicked = [&](Rect row) { return inner.hovers(row) && ImGui::IsMouseClicked(ImGuiMouseButton_Left); };
  SourceLocation last{launch.definition.file};
  for (const SourceLocation location : lines_to_show(launch, tally)) {
    if (last.file != location.file) {
      inner.text({table_gutter, rest.cut_top(code_height).centre().y}, program->sources.name_of(location),
                 {theme.muted, 12, Face::bold});
    } else if (last.known() && last.line + 1 != location.line) {
      inner.text({table_gutter, rest.cut_top(12).centre().y - 3}, "…", {theme.muted, 12});
    }
    last = location;
    const auto found = tally.lines.find(location);
    const speed::LineCounts* line = found != tally.lines.end() ? &found->second : nullptr;
    const std::vector<AccessGroup> groups = line != nullptr ? groups_of(*line) : std::vector<AccessGroup>();
    Rect block =
        rest.cut_top(code_height + access_height * static_cast<float>(groups.size()) + (groups.empty() ? 0 : 3));
    const bool is_chosen = location == chosen.line;
    if (is_chosen && frames_to_follow_ > 0) scroll.reveal(block.y, block.bottom());
    if (block.bottom() < visible.y || block.y > visible.bottom()) continue;
    if (is_chosen) {
      inner.fill(block, faded(theme.accent, 0.13F), 4);
      inner.fill({block.x, block.y, 3, block.height}, theme.accent);
      inner.record(block, fmt::format("[speed line {}]", location.line));
    }
    Rect row = block.cut_top(code_height);
    if (line != nullptr && is_clicked(row)) clicked = {location, groups.empty() ? 0 : line->worst_access()};
    const Rect lanes = SpeedColumns(row).lanes;
    row.width = lanes.x - row.x;
    draw_code(inner, row, location, line != nullptr);
    if (line != nullptr) draw_lanes(inner, lanes, line->counts);
    for (const AccessGroup& group : groups) {
      row = block.cut_top(access_height);
      draw_requests(inner, row, group.label, line->accesses[group.worst].is_shared, group.requests);
      if (is_clicked(row)) clicked = {location, group.worst};
    }
  }

  const Rect rule = rest.cut_top(9);
  inner.line({rule.x, rule.centre().y}, {rule.right(), rule.centre().y}, theme.border);
  const Rect total = rest.cut_top(code_height);
  inner.text({table_gutter, total.centre().y}, "The whole launch", {theme.text, figure_size, Face::bold});
  draw_lanes(inner, SpeedColumns(total).lanes, tally.total);
  for (const auto& [is_shared, use, requests] : speed::kinds_in(tally.total))
    draw_requests(inner, rest.cut_top(access_height), speed::name_of(is_shared, use) + "s", is_shared, requests);
  scroll.set_content(rest.width, rest.y + 4);
  scroll.scroll_by_keys(actions.scroll_figure);
  frames_to_follow_ = std::max(0, frames_to_follow_ - 1);
  return clicked;
}

}  // namespace warpstep::ui
