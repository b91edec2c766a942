#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/model/value.h"
#include "front/ui/host/panels.h"

namespace warpstep::ui {
namespace {

constexpr float limit_height = 17;
constexpr float picture_size = 64;

/// The block and the largest block allowed, as squares whose areas are to scale.
void draw_block(const Painter& painter, Rect area, const LimitCheck& threads) {
  const Theme& theme = painter.theme;
  const auto side = [&](std::uint64_t count) {
    return std::max(2.0F, picture_size * std::sqrt(static_cast<float>(count) /
                                                   static_cast<float>(std::max(threads.asked, threads.most))));
  };
  const Rect picture = area.cut_left(picture_size, 12);
  const auto square = [&](std::uint64_t count) {
    return Rect{picture.x, picture.bottom() - side(count), side(count), side(count)};
  };
  painter.box(square(threads.asked), faded(theme.error, 0.3F), theme.error);
  painter.fill(square(threads.most), theme.device);
  painter.line({square(threads.most).right(), picture.bottom() - 2}, {area.x - 3, area.bottom() - 7}, theme.device);
  painter.text({area.x, area.y + 12}, "The block asked for", {theme.error, 12, Face::bold});
  painter.text(
      {area.x, area.y + 29},
      fmt::format("{:.4g} times the limit", static_cast<double>(threads.asked) / static_cast<double>(threads.most)),
      {theme.text, 12});
  painter.text({area.x, area.bottom() - 7}, "The most allowed, to scale", {theme.device, 12, Face::bold});
}

}  // namespace

float draw_launch_card(const Painter& painter, Rect area, const Launch& launch, const DeviceInfo& device) {
  const Theme& theme = painter.theme;
  const LaunchShape& shape = launch.shape;
  std::vector<LimitCheck> checks = check_limits(shape, device);
  const LimitCheck threads = checks.front();
  const bool has_picture = threads.most > 0 && threads.asked > threads.most;
  std::erase_if(checks, [&](const LimitCheck& check) {
    const bool is_telling = check.kind == LimitKind::threads_per_block ||
                            (has_picture && check.kind == LimitKind::block_extent && check.asked > 1);
    return !check.broken() && !is_telling;
  });
  area.height = 16 + limit_height * static_cast<float>(2 + checks.size()) + (has_picture ? picture_size + 8 : 0);
  const float height = area.height;
  painter.fill(area, theme.card, 6);
  area = area.inset(10, 8);

  const std::string title = fmt::format("{} {} of {}", format_shape(shape.grid),
                                        shape.grid.count() == 1 ? "block" : "blocks", format_shape(shape.block));
  painter.text({area.x, area.cut_top(limit_height).centre().y}, title, {theme.text, 12, Face::bold}, area.width);
  const auto draw_row = [&](const std::string& label, const std::string& asked, const std::string& most,
                            Colour colour) {
    const float middle = area.cut_top(limit_height).centre().y;
    const Style style{colour, 11.5F};
    const float taken = painter.text_right({area.right() - 78, middle}, asked, style);
    painter.text({area.x, middle}, label, style, area.width - 84 - taken);
    painter.text_right({area.right(), middle}, most, style);
  };
  draw_row("", "asked for", "device limit", theme.muted);
  for (const LimitCheck& check : checks) {
    draw_row(check.label, format_count(check.asked), check.is_zero() ? "at least 1" : format_count(check.most),
             check.broken() ? theme.error : theme.text);
  }
  if (has_picture) draw_block(painter, area.cut_bottom(picture_size), threads);
  return height;
}

}  // namespace warpstep::ui
