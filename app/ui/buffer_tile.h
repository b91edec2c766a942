// One buffer as a picture that can be zoomed down to its numbers.
#pragma once

#include "graphics/cell_renderer.h"
#include "model/shape.h"
#include "ui/cell_marks.h"
#include "ui/widgets.h"

namespace warpstep::ui {

class BufferTile {
 public:
  struct Options {
    graphics::Transfer transfer = graphics::Transfer::upload;
    const graphics::ColourScale* scale = nullptr;
    bool is_selected = false;  ///< It then takes the keys.
    bool is_changed = false;
    CellMarks marks;
  };

  /// True when it was clicked.
  bool draw(const Painter& painter, Rect area, const Step& step, const Region& region, graphics::CellRenderer& renderer,
            const Options& options);

  std::uint64_t columns() const { return columns_; }
  /// Overrides the guess from now on.
  void set_columns(std::uint64_t columns);
  /// To the next width, up or down, that gives whole rows.
  void step_columns(int way);
  void fit() { zoom_ = 1; }
  /// Pans to the first, keeping the zoom.
  void reveal(const CellMarks& marks);
  /// Whether a buffer that was on the GPU had to be uploaded.
  bool fell_back() const { return fell_back_; }

 private:
  std::uint64_t rows() const { return (count_ + columns_ - 1) / columns_; }
  double fitted_cell(Rect picture) const;
  void navigate(const Painter& painter, Rect picture, bool takes_keys);
  void draw_numbers(const Painter& painter, Rect picture, const Type& element, const graphics::ColourScale& scale);
  void draw_marks(const Painter& painter, Rect picture, const CellMarks& marks) const;
  void draw_hover(const Painter& painter, Rect picture, const Region& region);
  void draw_legend(const Painter& painter, Rect area, const graphics::ColourScale& scale) const;

  graphics::BufferTexture texture_;
  graphics::Texture picture_;
  graphics::Summary summary_;
  const Type* element_ = nullptr;
  std::optional<graphics::CellView> drawn_;
  graphics::CellView view_;
  bool fell_back_ = false;

  std::uint64_t count_ = 1;
  std::uint64_t columns_ = 1;
  bool shape_is_settled_ = false;
  double zoom_ = 1;  ///< 1 shows the whole matrix.
  double centre_x_ = 0;
  double centre_y_ = 0;
};

}  // namespace warpstep::ui
