#include "front/ui/kernel/refusal_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error_codes/error_codes.h"
#include "core/model/value.h"
#include "front/ui/host/launch_card.h"
#include "front/ui/kit/prose.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {
namespace {

constexpr float bar_height = 76;

/// What was asked for, and the limit, to scale.
void draw_bar(const Painter& painter, Rect area, const LimitCheck& check) {
  const Theme& theme = painter.theme;
  const Rect title = area.cut_top(22);
  const double times = static_cast<double>(check.asked) / static_cast<double>(std::max<std::uint64_t>(check.most, 1));
  painter.text({title.x, title.centre().y}, check.label, {theme.text, 14, Face::bold});
  painter.text_right(
      {title.right(), title.centre().y},
      check.is_zero() ? "asked for 0; it must be at least 1"
      : times < 2
          ? fmt::format("asked for {}, {} too many", format_count(check.asked), format_count(check.asked - check.most))
          : fmt::format("asked for {}, {:.4g} times the limit", format_count(check.asked), times),
      {theme.error, 13, Face::bold});
  const Rect bar = area.cut_top(22, 2);
  const Rect allowed{bar.x, bar.y, check.is_zero() ? bar.width : std::max(2.0F, bar.width / static_cast<float>(times)),
                     bar.height};
  if (!check.is_zero()) {
    painter.fill(bar, faded(theme.error, 0.35F), 3);
    painter.outline(bar, theme.error, 3);
  }
  painter.fill(allowed, faded(theme.device, check.is_zero() ? 0.25F : 1), 3);
  painter.line({allowed.right(), bar.y - 2}, {allowed.right(), bar.bottom() + 14}, theme.device, 2);
  const std::string limit = "limit " + format_count(check.most);
  const Style style{theme.device, 12.5F, Face::bold};
  const bool fits_after = allowed.right() + painter.width(limit, style) + 8 < bar.right();
  painter.text(
      {fits_after ? allowed.right() + 6 : allowed.right() - painter.width(limit, style) - 6, bar.bottom() + 10}, limit,
      style);
}

/// A block of several rows, with the part of it that would fit.
void draw_block(const Painter& painter, Rect area, Dim3 block, std::uint64_t most) {
  const Theme& theme = painter.theme;
  const auto width = static_cast<double>(block.x);
  const double height = static_cast<double>(block.y) * block.z;
  const Rect caption = area.cut_bottom(22, 4);
  const double cell = std::min(area.width / width, area.height / height);
  const auto box = [&](double across, double down) {
    return Rect{area.x, area.y, std::max(2.0F, static_cast<float>(across * cell)),
                std::max(2.0F, static_cast<float>(down * cell))};
  };
  const double rows = std::min(height, std::floor(std::sqrt(static_cast<double>(most))));
  const double columns = std::min(width, std::floor(static_cast<double>(most) / rows));
  painter.fill(box(width, height), faded(theme.error, 0.3F));
  painter.fill(box(columns, rows), theme.device);
  for (int x = 1; cell >= 5 && x < width; ++x)
    painter.line({box(x, 0).right(), area.y}, {box(x, 0).right(), box(0, height).bottom()}, theme.panel);
  for (int y = 1; cell >= 5 && y < height; ++y)
    painter.line({area.x, box(0, y).bottom()}, {box(width, 0).right(), box(0, y).bottom()}, theme.panel);
  painter.outline(box(width, height), theme.error);
  painter.text(
      {caption.x, box(width, height).bottom() + 14},
      fmt::format("One block of {} threads. The solid corner, {} × {}, would fit.", format_shape(block), columns, rows),
      {theme.text, 13});
}

}  // namespace

void draw_refusal(const Painter& painter, Rect area, const RunView& run, const Launch& launch) {
  const Theme& theme = painter.theme;
  Rect words = area.cut_right(340, 6);
  panel(painter, words, "This launch");
  {
    const ScrollArea scroll(painter, "refusal", words);
    Column column{scroll.painter(), {12, 0, scroll.visible().width - 14, 0}};
    column.add("No thread ran", {theme.error, 16, Face::bold}, 4);
    column.add(fmt::format("The launch was refused with {}.", error_codes::error_label(launch.status)),
               {theme.text, 13});
    column.rest.y += draw_launch_card(column.painter, column.rest, launch, run.device()) + Column::gap;
    for (const Finding& finding : run.trace().findings) {
      if (finding.location == launch.location && !finding.fix.empty())
        column.add("**Fix:** " + finding.fix, {theme.text, 13});
    }
    scroll.set_content(0, column.rest.y);
  }
  panel(painter, area, "Against the device's limits");
  area = area.inset(20, 6);
  const std::vector<LimitCheck> checks = check_limits(launch.shape, run.device());
  if (std::ranges::none_of(checks, &LimitCheck::broken))
    placeholder(painter, area, "Its shape is within the limits. " + error_codes::error_meaning(launch.status));
  for (const LimitCheck& check : checks) {
    if (check.broken() && area.height >= bar_height) draw_bar(painter, area.cut_top(bar_height), check);
  }
  const Dim3 block = launch.shape.block;
  if (checks[0].asked > checks[0].most && checks[0].most > 0 && block.count() != block.x && area.height > 100)
    draw_block(painter, area, block, checks[0].most);
}

}  // namespace warpstep::ui
