#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/checks/requests.h"
#include "core/diagnosis/evidence.h"
#include "core/model/value.h"
#include "front/ui/speed/panels.h"

namespace warpstep::ui {
namespace {

using checks::bank_count;
using checks::bank_width;
using checks::sector_size;
using simulator::for_each_lane;
using simulator::has_lane;
using simulator::warp_size;

constexpr float label_room = 62;
constexpr float lane_height = 17;
constexpr float small_size = 10.5F;

using diagnosis::counted;

/// The nth of 32 columns.
Rect column_of(Rect row, std::uint32_t index, std::uint32_t span = 1) {
  const float pitch = row.width / warp_size;
  return {row.x + pitch * index + 1, row.y, pitch * span - 2, row.height};
}

/// The parts that sectors and banks share: the caption, and the lanes with their lines.
class LaneRow {
 public:
  LaneRow(const Painter& painter, Rect& area, const AccessPicture& access)
      : painter_(painter), caption_(area.cut_top(18, 5)), left_(area.x) {
    area.cut_left(label_room);
    row_ = area.cut_top(lane_height);
    label(row_, "lanes");
    for (std::uint32_t lane = 0; lane < warp_size; ++lane) {
      const Rect box = column_of(row_, lane);
      const bool is_active = has_lane(access.lanes, lane);
      if (is_active && painter.hovers(box.inset(-1, -2))) pointed_ = lane;
      if (is_active) painter.fill(box, faded(painter.theme.accent, pointed_ == lane ? 0.6F : 0.25F), 3);
      painter.text_centred(box.centre(), is_active ? std::to_string(lane) : "–",
                           {is_active ? painter.theme.text : painter.theme.muted, small_size});
    }
  }

  const std::optional<std::uint32_t>& pointed() const { return pointed_; }

  void label(Rect row, std::string_view text) const {
    painter_.text({left_, row.centre().y}, text, {painter_.theme.muted, 11.5F});
  }

  void caption(const std::string& count, bool is_ideal, const std::string& rest) const {
    const Theme& theme = painter_.theme;
    Rect room = caption_;
    room.cut_left(
        painter_.text({room.x, room.centre().y}, count, {is_ideal ? theme.good : theme.warning, 13, Face::bold}), 8);
    painter_.label(room, rest, {theme.text, 13});
  }

  void connect(std::uint32_t lane, Point to) const {
    const Theme& theme = painter_.theme;
    const Point from{column_of(row_, lane).centre().x, row_.bottom()};
    const Colour colour = pointed_ == lane ? theme.text : faded(theme.accent, pointed_ ? 0.2F : 0.65F);
    painter_.path(std::array{from, to}, colour, pointed_ == lane ? 2 : 1.1F);
  }

 private:
  const Painter& painter_;
  Rect caption_;
  float left_;
  Rect row_;
  std::optional<std::uint32_t> pointed_;
};

void draw_sectors(const Painter& painter, Rect area, const AccessPicture& access) {
  constexpr float widest = 8 * 24;
  const Theme& theme = painter.theme;
  const LaneRow lanes(painter, area, access);
  const Requests served = checks::count_sectors(access.lanes, access.addresses, access.size, access.use);
  const std::vector<std::uint64_t> sectors = checks::sectors_of(access.lanes, access.addresses);
  const bool is_ideal = served.pieces == served.ideal_pieces;
  lanes.caption(
      counted(served.pieces, "sector"), is_ideal,
      served.pieces > sectors.size()
          ? "Lanes that update one address take turns, and each turn sends its sector again."
          : fmt::format("of 32 bytes {} {} bytes, and the lanes use {}. {}", served.pieces == 1 ? "moves" : "move",
                        format_count(served.pieces * sector_size), served.bytes,
                        is_ideal ? "No fewer would do."
                                 : fmt::format("Side by side they would need {}.", served.ideal_pieces)));

  const Rect offsets = area.cut_bottom(15);
  const Rect row = area.cut_bottom(std::clamp(area.height * 0.35F, 14.0F, 30.0F));
  lanes.label(row, "sectors");
  lanes.label(offsets, "at byte");

  // Sectors that are neighbours in memory touch; a gap stands for any distance.
  const auto follows_gap = [&](std::size_t i) { return i > 0 && sectors[i] != sectors[i - 1] + sector_size; };
  float gaps = 0;
  for (std::size_t i = 0; i < sectors.size(); ++i) gaps += follows_gap(i) ? 1 : 0;
  const float gap = std::min(26.0F, 0.22F * row.width / std::max(1.0F, gaps));
  const float width = std::min(widest, (row.width - gap * gaps) / sectors.size());
  float x = row.centre().x - (width * sectors.size() + gap * gaps) / 2;
  float free_from = 0;
  for (std::size_t i = 0; i < sectors.size(); ++i, x += width) {
    if (follows_gap(i)) x += gap;
    if (follows_gap(i) && gap >= 14) painter.text_centred({x - gap / 2, row.centre().y}, "…", {theme.muted, 12});
    const Rect box{x, row.y, width - (width > 40 ? 3 : 0), row.height};
    const Rect inside = box.inset(width > 40 ? 3 : 1, 3);
    painter.box(box, theme.card, theme.muted);
    for_each_lane(access.lanes, [&](std::uint32_t lane) {
      const std::uint64_t offset = access.addresses[lane] - sectors[i];
      if (offset >= sector_size) return;
      const float byte = inside.width / sector_size;
      const Rect used{inside.x + byte * offset, inside.y, std::max(1.0F, byte * access.size), inside.height};
      painter.fill(used.inset(used.width > 8 ? 1 : 0, 0), theme.device);
      lanes.connect(lane, {used.centre().x, row.y});
    });
    if (x < free_from) continue;
    const std::string at = (i == 0 ? "" : "+") + format_count(sectors[i] - sectors[0]);
    const Style style{theme.muted, small_size};
    if (x + painter.width(at, style) > row.right()) continue;
    painter.line({x, row.bottom()}, {x, offsets.bottom() - 2}, theme.muted);
    free_from = x + painter.text({x + 3, offsets.centre().y + 1}, at, style) + 12;
  }
  if (const auto lane = lanes.pointed()) {
    const std::uint64_t address = access.addresses[*lane];
    tooltip(painter,
            fmt::format("Lane {} uses {} at `{:#x}`, in sector {} of {}.", *lane, counted(access.size, "byte"), address,
                        std::ranges::upper_bound(sectors, address) - sectors.begin(), sectors.size()));
  }
}

void draw_banks(const Painter& painter, Rect area, const AccessPicture& access) {
  const Theme& theme = painter.theme;
  const LaneRow lanes(painter, area, access);
  const checks::Wavefronts plan = checks::plan_wavefronts(access.lanes, access.addresses, access.size, access.use);
  const Requests& served = plan.requests;
  const bool is_ideal = served.pieces == served.ideal_pieces;
  lanes.caption(counted(served.pieces, "wavefront"), is_ideal,
                is_ideal ? "and no bank conflict: no lane waits for its bank."
                         : fmt::format("where {} would do: a bank serves one {} at a time, so the lanes queue.",
                                       served.ideal_pieces, access.use == MemoryUse::atomic ? "update" : "word"));

  area.cut_top(std::clamp(area.height * 0.27F, 12.0F, 44.0F));
  const Rect banks = area.cut_top(15, 2);
  const float pitch = std::min(18.0F, area.height / served.pieces);
  lanes.label(banks, "banks");
  lanes.label({0, area.y, 0, 16}, served.pieces == 1 ? "1 turn" : fmt::format("{} turns", served.pieces));

  const std::uint32_t span = std::max(1U, access.size / bank_width);
  const auto bank_of = [&](std::uint32_t lane) -> std::uint32_t {
    return access.addresses[lane] / bank_width % bank_count;
  };
  std::array<std::array<simulator::LaneMask, bank_count>, warp_size> cells{};
  for_each_lane(access.lanes, [&](std::uint32_t lane) {
    cells[plan.of_lane[lane]][bank_of(lane)] |= simulator::lane_bit(lane);
    lanes.connect(lane, {column_of(banks, bank_of(lane), span).centre().x, banks.y});
  });
  for (std::uint32_t bank = 0; bank < bank_count; ++bank) {
    painter.fill(column_of({banks.x, banks.y, banks.width, area.bottom() - banks.y}, bank), theme.card, 3);
    painter.text_centred(column_of(banks, bank).centre(), std::to_string(bank), {theme.muted, small_size});
  }
  for (std::uint32_t turn = 0; turn < served.pieces; ++turn) {
    for (std::uint32_t bank = 0; bank < bank_count; ++bank) {
      const simulator::LaneMask cell = cells[turn][bank];
      if (cell == 0) continue;
      const Rect box =
          column_of({area.x, area.y + pitch * turn, area.width, std::max(1.0F, pitch - 1)}, bank, span).inset(1, 0);
      const bool is_pointed = lanes.pointed() && has_lane(cell, *lanes.pointed());
      const bool queues = (cell & plan.waiting) != 0;
      painter.fill(box, is_pointed ? theme.text : queues ? theme.warning : theme.device, pitch > 8 ? 2 : 0);
      if (pitch < 12) continue;
      const int sharers = std::popcount(cell);
      painter.text_centred(box.centre(),
                           sharers == 1 ? std::to_string(simulator::first_lane(cell)) : fmt::format("×{}", sharers),
                           {theme.panel, small_size - 0.5F, Face::bold});
    }
  }
  if (const auto lane = lanes.pointed()) {
    tooltip(painter,
            fmt::format("Lane {} uses {} at byte {} of shared memory, in bank {}. It is served in turn {} of {}.",
                        *lane, counted(access.size, "byte"), format_count(access.addresses[*lane]), bank_of(*lane),
                        plan.of_lane[*lane] + 1, served.pieces));
  }
}

}  // namespace

void draw_access_picture(const Painter& painter, Rect area, const AccessPicture& access) {
  if (access.lanes == 0) return placeholder(painter, area, "No lane takes part in this access.");
  (access.is_shared ? draw_banks : draw_sectors)(painter, area, access);
}

}  // namespace warpstep::ui
