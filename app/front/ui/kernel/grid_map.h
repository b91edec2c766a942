// All the threads of a launch as a map, which zooms from the grid down to one lane.
#pragma once

#include "core/figures/grid_raster.h"
#include "front/gl/gl_object.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

class GridMap {
 public:
  struct Events {
    /// A thread where threads can be told apart, and otherwise its whole block.
    std::optional<replay::Threads> pointed_at;
    bool is_clicked = false;
  };

  /// `picture` needs only what is in it, and not where the camera is.
  Events draw(const Painter& painter, Rect area, const LaunchShape& shape, GridPicture picture,
              GridLayout::Thread selected, bool marks_selected);

  /// Both take effect in the next frame, and keep the selected thread in view.
  void zoom_by(double factor) {
    factor_ *= factor;
    follows_ = true;
  }
  void follow() { follows_ = true; }
  bool shows_threads() const;

 private:
  void navigate(const Painter& painter, Rect area, const GridLayout& layout, GridLayout::Place selected);
  /// Cut short just outside the area, where a float would lose whole pixels.
  Rect box(Rect area, GridLayout::Place place, std::uint64_t width, std::uint64_t height) const;
  Rect block_box(Rect area, const GridLayout& layout, std::uint64_t block) const;
  void draw_labels(const Painter& painter, Rect area, const LaunchShape& shape, const GridLayout& layout) const;

  gl::Texture texture_;
  GridPicture drawn_;
  double zoom_ = 1;
  double factor_ = 1;
  bool follows_ = false;
  double cell_ = 1;  ///< A thread's side in units.
  double left_ = 0;
  double top_ = 0;
};

}  // namespace warpstep::ui
