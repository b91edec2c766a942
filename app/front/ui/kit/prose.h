// Wrapped text, with `code` and **emphasis**.
#pragma once

#include <vector>

#include "front/ui/kit/painter.h"

namespace warpstep::ui {

/// Laid out when it is made, so that its height is known before anything is drawn behind it.
class Prose {
 public:
  /// A blank line starts a paragraph.
  Prose(const Painter& painter, std::string_view text, const Style& style, float width);

  float width() const { return width_; }
  float height() const { return height_; }
  /// Returns the height.
  float draw(Point top_left) const;

 private:
  struct Run {
    Point at;
    std::string text;
    Style style;
  };
  /// Pieces with no space between them stay on one line.
  void place(std::vector<Run>& word, float room);

  const Painter& painter_;
  float line_height_;
  std::vector<Run> runs_;
  Point pen_;
  float width_ = 0;
  float height_ = 0;
};

/// Things set one below another. The rectangle's top is where the next goes.
struct Column {
  static constexpr float gap = 9;

  const Painter& painter;
  Rect rest;

  void add(std::string_view text, const Style& style, float after = gap) {
    rest.y += Prose(painter, text, style, rest.width).draw({rest.x, rest.y}) + after;
  }
};

}  // namespace warpstep::ui
