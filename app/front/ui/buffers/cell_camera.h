// Zooming and panning over a picture's cells, and where each of them then lies on the screen.
#pragma once

#include <optional>

#include "core/cells/layout.h"
#include "front/gl/viewport.h"
#include "front/ui/kit/painter.h"

namespace warpstep::ui {

class CellCamera {
 public:
  /// It does not depend on a picture's size, so pictures can share one.
  struct Aim {
    double zoom = 1;  ///< 1 shows the whole.
    double x = 0;     ///< The centre, as shares of the whole.
    double y = 0;
  };

  /// Takes effect in `frame`, which keeps it within the picture.
  Aim aim;

  /// Call in each frame before the others. In a line plot, the cells are one row as high as the area.
  void frame(const Painter& painter, Rect area, const CellGrid& grid, bool is_line);
  /// Follows the wheel and a drag on the last item, and perhaps the keys. True when there was any.
  bool navigate(const Painter& painter, bool takes_keys);
  /// Both keep the zoom.
  void centre_on(std::uint64_t cell);
  void keep_in_view(std::uint64_t cell);

  const gl::Viewport& port() const { return port_; }
  Rect area() const { return area_; }
  std::uint64_t count() const { return count_; }
  /// In the painter's units.
  float cell_width() const { return static_cast<float>(port_.cell_width) / scale_; }
  /// Both cells are in it. It is cut short just outside the area, where a float would lose whole pixels.
  Rect box(std::uint64_t first, std::uint64_t last) const;
  std::optional<std::uint64_t> cell_at(Point point) const;
  CellSpan columns_in_view() const;
  CellSpan rows_in_view() const;

 private:
  void place();

  Rect area_;
  float scale_ = 1;
  std::uint64_t count_ = 1;
  std::uint64_t rows_ = 1;
  bool is_line_ = false;
  gl::Viewport port_;
};

}  // namespace warpstep::ui
