// A buffer's values against their indices. Each column of pixels spans its least and greatest, so no spike is lost.
#pragma once

#include "front/gl/cell_renderer.h"
#include "front/ui/buffers/cell_camera.h"

namespace warpstep::ui {

class LinePlot {
 public:
  /// Cuts the axes' labels from `area`, and returns the room for the curve. `whole` sums up the buffer.
  Rect lay_out(const Painter& painter, Rect area, const gl::Summary& whole, int unit_exponent);
  /// The camera must frame that room.
  void draw(const Painter& painter, const CellCamera& camera, gl::CellRenderer& renderer, const gl::CellSource& source);
  /// Call when the source has changed.
  void forget() { port_.reset(); }

  /// Where a value lies.
  float height_of(Rect curve, double value) const;
  /// Prose about the other cells that share a cell's column of pixels, if any do.
  std::string describe_around(std::uint64_t cell) const;

 private:
  void draw_axes(const Painter& painter, const CellCamera& camera) const;
  CellSpan cells_of(std::size_t bin) const;

  double least_ = 0;
  double greatest_ = 1;
  double unit_ = 1;
  std::vector<std::pair<double, std::string>> ticks_;
  std::optional<gl::Viewport> port_;
  CellSpan span_;
  std::vector<gl::Summary> bins_;
};

}  // namespace warpstep::ui
