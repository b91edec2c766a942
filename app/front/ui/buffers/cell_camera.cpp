#include "front/ui/buffers/cell_camera.h"

#include <algorithm>
#include <cmath>

#include "front/ui/kit/widgets.h"

namespace warpstep::ui {
namespace {

constexpr double largest_cell = 72;

CellSpan span_of(double first, double length, std::uint64_t count) {
  const auto index = [&](double edge) {
    return static_cast<std::uint64_t>(std::clamp(edge, 0.0, static_cast<double>(count)));
  };
  return {index(first), index(std::ceil(first + length))};
}

}  // namespace

void CellCamera::frame(const Painter& painter, Rect area, const CellGrid& grid, bool is_line) {
  area_ = area;
  scale_ = painter.scale();
  is_line_ = is_line;
  count_ = grid.count();
  const ImVec2 from = painter.pixel({area.x, area.y});
  const ImVec2 to = painter.pixel({area.right(), area.bottom()});
  port_.width = std::max(1, static_cast<int>(to.x - from.x));
  port_.height = std::max(1, static_cast<int>(to.y - from.y));
  port_.columns = is_line ? std::max<std::uint64_t>(count_, 1) : grid.columns.count;
  rows_ = std::max<std::uint64_t>((count_ + port_.columns - 1) / port_.columns, 1);
  place();
}

void CellCamera::place() {
  const auto columns = static_cast<double>(port_.columns);
  const auto rows = static_cast<double>(rows_);
  const double fitted = is_line_ ? port_.width / columns
                                 : std::min({port_.width / columns, port_.height / rows, largest_cell * 0.6 * scale_});
  aim.zoom = std::clamp(aim.zoom, 1.0, std::max(1.0, largest_cell * scale_ / fitted));
  port_.cell_width = fitted * aim.zoom;
  port_.cell_height = is_line_ ? port_.height : port_.cell_width;
  const auto edge = [](double& centre, double in_view, double cells) {
    const double half = std::min(in_view / cells, 1.0) / 2;
    centre = std::clamp(centre, half, 1 - half);
    return centre * cells - in_view / 2;
  };
  port_.left = edge(aim.x, port_.width / port_.cell_width, columns);
  port_.top = edge(aim.y, port_.height / port_.cell_height, rows);
}

bool CellCamera::navigate(const Painter& painter, bool takes_keys) {
  const ImGuiIO& io = ImGui::GetIO();
  double factor = 1;
  Point anchor;  // From the area's centre; the cell there stays put.
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    factor = std::pow(1.4, io.MouseWheel);
    anchor = {painter.mouse().x - area_.centre().x, painter.mouse().y - area_.centre().y};
  }
  Point shift;
  if (ImGui::IsItemActive() && !ImGui::IsItemActivated())
    shift = {-io.MouseDelta.x / scale_, -io.MouseDelta.y / scale_};
  if (takes_keys) {
    factor *= std::exp2(way_of(actions.zoom_cells));
    shift.x += way_of(actions.pan_across) * area_.width / 4;
    shift.y += way_of(actions.pan_down) * area_.height / 4;
  }
  if (factor == 1 && shift.x == 0 && shift.y == 0) return false;
  const gl::Viewport before = port_;
  const Aim from = aim;
  aim.zoom *= factor;
  place();
  const auto share = [&](float moved, float held, double old_size, double size, std::uint64_t cells) {
    return scale_ * ((moved - held) / size + held / old_size) / static_cast<double>(cells);
  };
  aim.x = from.x + share(shift.x, anchor.x, before.cell_width, port_.cell_width, port_.columns);
  aim.y = from.y + share(shift.y, anchor.y, before.cell_height, port_.cell_height, rows_);
  place();
  return true;
}

void CellCamera::centre_on(std::uint64_t cell) {
  const std::uint64_t row = cell / port_.columns;
  aim.x = (static_cast<double>(cell % port_.columns) + 0.5) / static_cast<double>(port_.columns);
  aim.y = (static_cast<double>(row) + 0.5) / static_cast<double>(rows_);
  place();
}

void CellCamera::keep_in_view(std::uint64_t cell) {
  const auto outside = [](std::uint64_t index, double first, double length) {
    const auto at = static_cast<double>(index);
    return at < first ? at - first : std::max(0.0, at + 1 - first - length);
  };
  aim.x +=
      outside(cell % port_.columns, port_.left, port_.width / port_.cell_width) / static_cast<double>(port_.columns);
  aim.y += outside(cell / port_.columns, port_.top, port_.height / port_.cell_height) / static_cast<double>(rows_);
  place();
}

Rect CellCamera::box(std::uint64_t first, std::uint64_t last) const {
  const auto edge = [&](std::uint64_t index, double origin, double size, float room) {
    return static_cast<float>(std::clamp((static_cast<double>(index) - origin) * size / scale_, -100.0, room + 100.0));
  };
  const auto x = [&](std::uint64_t column) { return edge(column, port_.left, port_.cell_width, area_.width); };
  const auto y = [&](std::uint64_t row) { return edge(row, port_.top, port_.cell_height, area_.height); };
  const float left = x(first % port_.columns);
  const float top = y(first / port_.columns);
  return {area_.x + left, area_.y + top, x(last % port_.columns + 1) - left, y(last / port_.columns + 1) - top};
}

std::optional<std::uint64_t> CellCamera::cell_at(Point point) const {
  const double column = std::floor(port_.left + (point.x - area_.x) * scale_ / port_.cell_width);
  const double row = std::floor(port_.top + (point.y - area_.y) * scale_ / port_.cell_height);
  const auto columns = static_cast<double>(port_.columns);
  if (column < 0 || row < 0 || column >= columns || row * columns + column >= static_cast<double>(count_))
    return std::nullopt;
  return static_cast<std::uint64_t>(row * columns + column);
}

CellSpan CellCamera::columns_in_view() const {
  return span_of(port_.left, port_.width / port_.cell_width, port_.columns);
}

CellSpan CellCamera::rows_in_view() const { return span_of(port_.top, port_.height / port_.cell_height, rows_); }

}  // namespace warpstep::ui
