#include "front/ui/kernel/block_panel.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/model/value.h"
#include "core/narration/launch_narration.h"

namespace warpstep::ui {
namespace {

using simulator::has_lane;
using simulator::warp_size;

constexpr float label_width = 20;
constexpr float status_width = 70;

std::pair<std::string, Colour> status_of(const Theme& theme, const replay::WarpStatus& warp) {
  if (warp.live == 0) return {"done", faded(theme.muted, 0.6F)};
  if (warp.at_barrier == warp.live)
    return {warp.line.known() ? fmt::format("waits at {}", warp.line.line) : "waits", theme.warning};
  if (!warp.has_started) return {"not begun", theme.muted};
  return {warp.line.known() ? fmt::format("line {}", warp.line.line) : "running", theme.text};
}

void draw_lane(const Painter& painter, Rect cell, const replay::WarpStatus& warp, std::uint32_t lane,
               simulator::LaneMask active, replay::Users lit) {
  const Theme& theme = painter.theme;
  const bool waits = has_lane(warp.at_barrier, lane);
  const Colour colour = has_lane(lit.writers, lane)   ? theme.written
                        : has_lane(lit.readers, lane) ? theme.read
                        : waits                       ? theme.warning
                        : has_lane(active, lane)      ? theme.device
                        : !has_lane(warp.live, lane)  ? faded(theme.muted, 0.35F)
                                                      : faded(warp.has_started ? theme.device : theme.muted, 0.3F);
  // A lane that has finished is a stub.
  const bool is_stub = !has_lane(warp.live | active | lit.readers | lit.writers, lane);
  painter.fill(is_stub ? cell.inset(0, std::max(0.0F, cell.height / 2 - 1)) : cell, colour);
}

}  // namespace

std::optional<std::uint32_t> draw_block_panel(const Painter& painter, Rect area, LaunchView& view,
                                              const replay::WarpMoment* moment, const replay::UserMap* lit) {
  const Theme& theme = painter.theme;
  const LaunchShape& shape = view.launch().shape;
  Focus& focus = view.focus;
  const Focus shown = focus;
  Rect header = panel(
      painter, area,
      fmt::format("Block {} of {}", narration::index_name(shape.grid, focus.block), format_count(shape.grid.count())));
  const Button turn{.is_enabled = shape.grid.count() > 1};
  if (header_button(painter, header, actions.next_block, turn)) view.open.turn_block(1);
  if (header_button(painter, header, actions.previous_block, turn)) view.open.turn_block(-1);
  const auto threads = static_cast<std::uint32_t>(shape.block.count());
  const std::uint32_t warps = (threads - 1) / warp_size + 1;
  view.open.turn_warp(way_of(actions.warp));
  if (moment == nullptr) return std::nullopt;

  area = area.inset(8, 0);
  const Rect heading = area.cut_top(14, 2);
  painter.text({heading.x, heading.centre().y}, "warp", {theme.muted, 10.5F});
  const float row_height =
      std::min(22.0F, std::floor(area.height / static_cast<float>(warps) * painter.scale()) / painter.scale());
  const float lane_width =
      std::floor((area.width - label_width - status_width) / warp_size * painter.scale()) / painter.scale();
  painter.text_right({area.x + label_width + lane_width * warp_size, heading.centre().y}, "lanes 0 to 31",
                     {theme.muted, 10.5F});
  std::optional<std::uint32_t> pointed_at;
  std::string last_status;
  float text_bottom = 0;
  for (std::uint32_t index = 0; index < moment->warps.size(); ++index) {
    const replay::WarpStatus& warp = moment->warps[index];
    const Rect row = area.cut_top(row_height);
    const bool is_followed = index == shown.warp();
    if (is_followed || row_height >= 11 || (index % 4 == 0 && index != shown.warp() + 1 && index + 1 != shown.warp()))
      painter.text_right({row.x + label_width - 5, row.centre().y}, std::to_string(index),
                         {is_followed ? theme.accent : theme.muted, 10.5F, Face::bold});
    const auto users = lit != nullptr ? lit->find({shown.block, index}) : replay::UserMap::const_iterator();
    simulator::for_each_lane(warp.present, [&](std::uint32_t lane) {
      const Rect cell{row.x + label_width + lane_width * static_cast<float>(lane), row.y, lane_width, row.height};
      draw_lane(painter,
                {cell.x, cell.y + (row_height > 12 ? 3 : 1), cell.width - 1, cell.height - (row_height > 12 ? 6 : 2)},
                warp, lane, is_followed ? moment->active : 0,
                lit != nullptr && users != lit->end() ? users->second : replay::Users());
      if (painter.hovers(cell)) pointed_at = index * warp_size + lane;
    });
    // Where rows are too thin for a word each, a run of like warps shares one.
    const auto [status, colour] = status_of(theme, warp);
    if (row_height >= 11 || (status != last_status && row.centre().y >= text_bottom)) {
      painter.text({row.x + label_width + lane_width * warp_size + 6, row.centre().y}, last_status = status,
                   {colour, 11});
      text_bottom = row.centre().y + 11;
    }
    if (is_followed) painter.outline({row.x - 3, row.y, row.width + 6, row.height}, theme.accent, 3);
    painter.record(row, fmt::format("[warp {} {}]", index, status));
    if (painter.hovers(row) && ImGui::IsMouseClicked(ImGuiMouseButton_Left))
      focus.thread = pointed_at.value_or(index * warp_size);
  }
  if (pointed_at)
    tooltip(painter, fmt::format("**Thread {}**: warp {}, lane {}. Click to follow its warp.",
                                 narration::index_name(shape.block, *pointed_at), *pointed_at / warp_size,
                                 *pointed_at % warp_size));
  return pointed_at;
}

}  // namespace warpstep::ui
