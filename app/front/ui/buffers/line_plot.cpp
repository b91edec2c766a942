#include "front/ui/buffers/line_plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/model/value.h"

namespace warpstep::ui {
namespace {

constexpr float label_size = 10;
constexpr float head_room = 5;

/// The least of 1, 2 and 5 times a power of ten that is not below `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

}  // namespace

Rect LinePlot::lay_out(const Painter& painter, Rect area, const gl::Summary& whole, int unit_exponent) {
  // The range is kept in the source's units, where nothing overflows.
  unit_ = std::ldexp(1.0, std::clamp(unit_exponent, -1000, 1000));
  const double margin = whole.least < whole.greatest ? 0 : std::max(1.0F, std::abs(whole.least));
  least_ = whole.least - margin;
  greatest_ = whole.greatest + margin;
  area.cut_bottom(15);
  const double step = round_step((greatest_ - least_) * unit_ / std::max(2.5F, area.height / 30));
  const double reach = std::max(std::abs(least_), std::abs(greatest_)) * unit_;
  const int digits = std::clamp(static_cast<int>(std::log10(reach / step)) + 2, 5, 9);
  ticks_.clear();
  float widest = 0;
  for (auto n = static_cast<std::int64_t>(std::ceil(least_ * unit_ / step - 1e-6));
       static_cast<double>(n) * step <= greatest_ * unit_ + step * 1e-6; ++n) {
    const double value = static_cast<double>(n) * step;
    ticks_.emplace_back(value, fmt::format("{:.{}g}", value, digits));
    widest = std::max(widest, painter.width(ticks_.back().second, {0, label_size}));
  }
  area.cut_left(std::min(widest + 5, area.width / 2));
  return area;
}

float LinePlot::height_of(Rect curve, double value) const {
  const auto along = static_cast<float>(std::clamp((value / unit_ - least_) / (greatest_ - least_), 0.0, 1.0));
  return curve.bottom() - head_room - along * (curve.height - 2 * head_room);
}

CellSpan LinePlot::cells_of(std::size_t bin) const {
  const std::uint64_t count = span_.end - span_.first;
  return {span_.first + count * bin / bins_.size(), span_.first + count * (bin + 1) / bins_.size()};
}

void LinePlot::draw_axes(const Painter& painter, const CellCamera& camera) const {
  const Theme& theme = painter.theme;
  const Rect curve = camera.area();
  const Style style{theme.muted, label_size};
  painter.fill(curve, theme.panel);
  for (const auto& [value, label] : ticks_) {
    const float y = height_of(curve, value);
    painter.line({curve.x, y}, {curve.right(), y}, value == 0 ? faded(theme.muted, 0.6F) : theme.border);
    painter.text_right({curve.x - 4, y}, label, style);
  }
  const CellSpan shown = camera.columns_in_view();
  const float room = painter.width(format_count(shown.end), style) + 16;
  const auto step = static_cast<std::uint64_t>(round_step(std::max(1.0F, room / camera.cell_width())));
  for (std::uint64_t cell = align_up(shown.first, step); cell < shown.end; cell += step) {
    const float x = camera.box(cell, cell).centre().x;
    const std::string label = format_count(cell);
    if (x < curve.x || x + painter.width(label, style) / 2 > curve.right() + 5) continue;
    painter.line({x, curve.bottom()}, {x, curve.bottom() + 3}, theme.muted);
    painter.text_centred({x, curve.bottom() + 9}, label, style);
  }
  painter.line({curve.x, curve.bottom()}, {curve.right(), curve.bottom()}, theme.muted);
}

void LinePlot::draw(const Painter& painter, const CellCamera& camera, gl::CellRenderer& renderer,
                    const gl::CellSource& source) {
  const gl::Viewport& port = camera.port();
  if (std::exchange(port_, port) != port) {
    // With a cell more on each side, the line runs on to the edges.
    const CellSpan shown = camera.columns_in_view();
    span_.end = std::min(shown.end + 1, source.recorded().count());
    span_.first = std::min(std::max<std::uint64_t>(shown.first, 1) - 1, span_.end);
    const auto count = static_cast<double>(span_.end - span_.first);
    const auto bins = static_cast<int>(std::min(count, std::ceil(count * port.cell_width)));
    bins_ = bins > 0 ? renderer.profile(source, span_, bins) : std::vector<gl::Summary>();
  }
  draw_axes(painter, camera);

  const Theme& theme = painter.theme;
  const Rect curve = camera.area();
  const Clip clip(painter, curve);
  const float pixel = 1 / painter.scale();
  const bool is_dense = port.cell_width < 3;
  std::vector<Point> points;
  std::optional<std::pair<float, float>> last;  // The top and the bottom of the bin before.
  const auto end_line = [&] {
    if (points.size() > 1) painter.path(points, theme.accent, 1.6F);
    points.clear();
    last.reset();
  };
  for (std::size_t i = 0; i < bins_.size(); ++i) {
    const gl::Summary& bin = bins_[i];
    const Rect box = camera.box(cells_of(i).first, cells_of(i).end - 1);
    const float width = std::max(box.width, 1.5F * pixel);
    if (bin.unwritten > 0) painter.fill({box.x, curve.bottom() - 4, width, 4}, theme.warning);
    if (bin.nans > 0)
      painter.triangle({box.centre().x - 4, curve.y}, {box.centre().x + 4, curve.y}, {box.centre().x, curve.y + 7},
                       theme.error);
    if (!bin.has_values) {
      end_line();
      continue;
    }
    const float top = height_of(curve, bin.greatest * unit_);
    const float bottom = height_of(curve, bin.least * unit_);
    if (is_dense) {
      const float from = last ? std::min(top, last->second) : top;
      const float to = last ? std::max(bottom, last->first) : bottom;
      painter.fill({box.x, from - 0.8F, std::max(width, 2 * pixel), to - from + 1.6F}, theme.accent);
      last = {top, bottom};
    } else {
      points.push_back({box.centre().x, top});
      painter.dot(points.back(), box.width >= 8 ? 2.5F : 1, theme.accent);
    }
  }
  end_line();
}

std::string LinePlot::describe_around(std::uint64_t cell) const {
  for (std::size_t i = 0; i < bins_.size(); ++i) {
    const CellSpan cells = cells_of(i);
    if (cell < cells.first || cell >= cells.end || cells.end - cells.first < 2 || !bins_[i].has_values) continue;
    return fmt::format("The {} cells at this pixel run from {:.6g} to {:.6g}.", format_count(cells.end - cells.first),
                       bins_[i].least * unit_, bins_[i].greatest * unit_);
  }
  return "";
}

}  // namespace warpstep::ui
