#include "front/ui/kernel/grid_map.h"

#include <algorithm>
#include <cmath>

#include "core/narration/launch_narration.h"

namespace warpstep::ui {
namespace {

constexpr double largest_thread = 64;
constexpr double least_thread = 4;
/// For the names of blocks that stand in one column.
constexpr float label_margin = 62;
constexpr std::size_t max_framed_blocks = 64;

void frame(const Painter& painter, Rect area, Colour colour) {
  painter.outline(at_least(area, 7).inset(-1, -1), painter.theme.window, 0, 3.5F);
  painter.outline(at_least(area, 7).inset(-1, -1), colour, 0, 1.6F);
}

}  // namespace

bool GridMap::shows_threads() const { return cell_ >= least_thread; }

void GridMap::navigate(const Painter& painter, Rect area, const GridLayout& layout, GridLayout::Place selected) {
  const ImGuiIO& io = ImGui::GetIO();
  const auto width = static_cast<double>(layout.width());
  const auto height = static_cast<double>(layout.height());
  const double fitted = std::min({area.width / width, area.height / height, largest_thread * 0.6});
  // The point that stays put, from the top left of the area.
  double x = area.width / 2;
  double y = area.height / 2;
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    factor_ *= std::pow(1.4, io.MouseWheel);
    x = painter.mouse().x - area.x;
    y = painter.mouse().y - area.y;
  }
  double across = left_ + x / cell_;
  double down = top_ + y / cell_;
  if (std::exchange(follows_, false)) {
    across = static_cast<double>(selected.x) + 0.5;
    down = static_cast<double>(selected.y) + 0.5;
  }
  if (ImGui::IsItemActive() && !ImGui::IsItemActivated()) {
    x += io.MouseDelta.x / painter.scale();
    y += io.MouseDelta.y / painter.scale();
  }
  zoom_ = std::clamp(zoom_ * std::exchange(factor_, 1), 1.0, largest_thread / fitted);
  cell_ = fitted * zoom_;
  const auto edge = [&](double wanted, double room, double length) {
    return room >= length ? (length - room) / 2 : std::clamp(wanted, 0.0, length - room);
  };
  // Rounding must not move a map that is at rest.
  const auto settle = [&](double& old, double now) { old = std::abs(now - old) * cell_ < 1e-3 ? old : now; };
  settle(left_, edge(across - x / cell_, area.width / cell_, width));
  settle(top_, edge(down - y / cell_, area.height / cell_, height));
}

Rect GridMap::box(Rect area, GridLayout::Place place, std::uint64_t width, std::uint64_t height) const {
  const auto edge = [&](std::uint64_t at, double origin, float room) {
    return static_cast<float>(std::clamp((static_cast<double>(at) - origin) * cell_, -80.0, room + 80.0));
  };
  const float left = edge(place.x, left_, area.width);
  const float top = edge(place.y, top_, area.height);
  return {area.x + left, area.y + top, edge(place.x + width, left_, area.width) - left,
          edge(place.y + height, top_, area.height) - top};
}

Rect GridMap::block_box(Rect area, const GridLayout& layout, std::uint64_t block) const {
  return box(area, layout.place_of(block, 0), layout.block_width, layout.block_height);
}

void GridMap::draw_labels(const Painter& painter, Rect area, const LaunchShape& shape, const GridLayout& layout) const {
  const Theme& theme = painter.theme;
  const auto each = [&](std::uint64_t across, std::uint64_t down, const auto& label) {
    const auto first = [](double edge, std::uint64_t stride) {
      return static_cast<std::uint64_t>(std::max(edge, 0.0)) / stride * stride;
    };
    for (std::uint64_t y = first(top_, down); static_cast<double>(y) < top_ + area.height / cell_; y += down) {
      for (std::uint64_t x = first(left_, across); static_cast<double>(x) < left_ + area.width / cell_; x += across) {
        if (const auto thread = layout.thread_at({x, y})) label(*thread, box(area, {x, y}, across, down));
      }
    }
  };
  const auto short_name = [](Dim3 extent, std::uint64_t number) {
    std::string name = narration::index_name(extent, number);
    std::erase_if(name, [](char letter) { return letter == '(' || letter == ')' || letter == ' '; });
    return name;
  };
  const Style style{theme.window, static_cast<float>(std::clamp(cell_ * 0.36, 9.0, 13.0)), Face::bold};
  // Where a block is one thread, its own number says more.
  const auto label_of = [&](GridLayout::Thread at) {
    return layout.threads == 1 ? short_name(shape.grid, at.block) : short_name(shape.block, at.thread);
  };
  const bool names_threads =
      cell_ >= 16 &&
      painter.width(label_of({layout.blocks - 1, static_cast<std::uint32_t>(layout.threads - 1)}), style) < cell_ - 3;
  if (names_threads) {
    each(1, 1, [&](GridLayout::Thread at, Rect cell) {
      const bool is_under_tag =
          at.thread == 0 && layout.columns > 1 && cell_ < 40 && cell_ * static_cast<double>(layout.block_height) >= 56;
      if (!is_under_tag) painter.text_centred(cell.centre(), label_of(at), style);
    });
  }
  const Style block_style{theme.text, 10.5F, Face::bold};
  const double block_width = cell_ * static_cast<double>(layout.block_width);
  const double block_height = cell_ * static_cast<double>(layout.block_height);
  if (layout.columns == 1 && layout.blocks > 1 && block_height >= 12) {
    each(layout.block_width, layout.block_height, [&](GridLayout::Thread at, Rect block) {
      const float y = (std::max(block.y, area.y) + std::min(block.bottom(), area.bottom())) / 2;
      painter.text_right({std::max(block.x, area.x) - 7, y}, "block " + short_name(shape.grid, at.block), block_style);
    });
  }
  if (layout.columns == 1 || layout.threads == 1 || block_height < (names_threads ? 56 : 20) ||
      block_width < painter.width(short_name(shape.grid, layout.blocks - 1), block_style) + 14)
    return;
  each(layout.block_width, layout.block_height, [&](GridLayout::Thread at, Rect block) {
    const std::string name = block_width > 110 && (!names_threads || cell_ > 44)
                                 ? "block " + narration::index_name(shape.grid, at.block)
                                 : short_name(shape.grid, at.block);
    const Rect tag{std::max(block.x, area.x), std::max(block.y, area.y), painter.width(name, block_style) + 7, 13};
    if (tag.right() > block.right() || tag.bottom() > block.bottom()) return;
    painter.fill(tag, theme.panel, 4, ImDrawFlags_RoundCornersBottomRight);
    painter.text_centred(tag.centre(), name, block_style);
  });
}

GridMap::Events GridMap::draw(const Painter& painter, Rect area, const LaunchShape& shape, GridPicture picture,
                              GridLayout::Thread selected, bool marks_selected) {
  Events events;
  const Theme& theme = painter.theme;
  const GridLayout layout(shape);
  const Rect whole_area = area;
  if (layout.columns == 1 && layout.blocks > 1) area.cut_left(label_margin);
  if (area.width < 8 || area.height < 8) return events;
  events.is_clicked = painter.item("grid", area) && ImGui::GetIO().MouseDragMaxDistanceSqr[0] < 16;
  const bool is_hovered = ImGui::IsItemHovered();
  navigate(painter, area, layout, layout.place_of(selected.block, selected.thread));

  const ImVec2 from = painter.pixel({area.x, area.y});
  const ImVec2 to = painter.pixel({area.right(), area.bottom()});
  picture.width = static_cast<int>(to.x - from.x);
  picture.height = static_cast<int>(to.y - from.y);
  picture.left = left_;
  picture.top = top_;
  picture.cell = cell_ * painter.scale();
  picture.theme = &theme;
  if (drawn_ != picture) {
    drawn_ = std::move(picture);
    texture_.set_pixels(drawn_.width, drawn_.height, rasterise(layout, drawn_).data());
  }
  painter.image(area, texture_.name());
  const Rect whole = box(area, {}, layout.width(), layout.height());
  painter.record(zoom_ == 1 ? whole : area, "[grid]");

  const Clip clip(painter, whole_area.inset(-3, -3));
  draw_labels(painter, area, shape, layout);
  const auto mark = [&](GridLayout::Thread at, Colour colour) {
    frame(painter,
          shows_threads() ? box(area, layout.place_of(at.block, at.thread), 1, 1) : block_box(area, layout, at.block),
          colour);
  };
  if (drawn_.lit && !shows_threads()) {
    std::map<std::uint64_t, bool> writes;
    for (auto warp = drawn_.lit->begin(); warp != drawn_.lit->end() && writes.size() <= max_framed_blocks; ++warp)
      writes[warp->first.first] |= warp->second.writers != 0;
    for (const auto& [block, has_writer] : writes) {
      if (writes.size() <= max_framed_blocks)
        painter.outline(at_least(block_box(area, layout, block), 7), has_writer ? theme.written : theme.read, 0,
                        has_writer ? 2 : 1);
    }
  }
  if (marks_selected) mark(selected, theme.accent);
  const double x = left_ + (painter.mouse().x - area.x) / cell_;
  const double y = top_ + (painter.mouse().y - area.y) / cell_;
  const auto under = is_hovered && x >= 0 && y >= 0
                         ? layout.thread_at({static_cast<std::uint64_t>(x), static_cast<std::uint64_t>(y)})
                         : std::nullopt;
  if (!under) return {};
  mark(*under, theme.text);
  events.pointed_at = shows_threads() ? replay::Threads{under->block, under->thread}
                                      : replay::Threads{under->block, 0, static_cast<std::uint32_t>(layout.threads)};
  return events;
}

}  // namespace warpstep::ui
