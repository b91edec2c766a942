// Points and rectangles in the window's own units, which Painter turns into pixels.
#pragma once

#include <algorithm>

namespace warpstep::figures {

struct Point {
  float x = 0;
  float y = 0;
};

struct Rect {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;

  float right() const { return x + width; }
  float bottom() const { return y + height; }
  Point centre() const { return {x + width / 2, y + height / 2}; }
  bool contains(Point point) const { return point.x >= x && point.x < right() && point.y >= y && point.y < bottom(); }
  Rect inset(float across, float down) const { return {x + across, y + down, width - 2 * across, height - 2 * down}; }

  /// Each removes a strip and then a gap from this rectangle, and returns the strip.
  Rect cut_left(float size, float gap = 0) {
    const Rect strip{x, y, size, height};
    x += size + gap;
    width -= size + gap;
    return strip;
  }
  Rect cut_right(float size, float gap = 0) {
    width -= size + gap;
    return {right() + gap, y, size, height};
  }
  Rect cut_top(float size, float gap = 0) {
    const Rect strip{x, y, width, size};
    y += size + gap;
    height -= size + gap;
    return strip;
  }
  Rect cut_bottom(float size, float gap = 0) {
    height -= size + gap;
    return {x, bottom() + gap, width, size};
  }
};

/// Grown about its centre where a side is shorter than `size`.
inline Rect at_least(Rect box, float size) {
  return box.inset(std::min(0.0F, (box.width - size) / 2), std::min(0.0F, (box.height - size) / 2));
}

}  // namespace warpstep::figures
