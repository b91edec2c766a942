// Draws shapes and text in scaled units, snapped to whole pixels so that both are sharp at any scale.
#pragma once

#include <imgui.h>

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "core/figures/geometry.h"
#include "core/figures/theme.h"

namespace warpstep::session {}

namespace warpstep::ui {

// The window draws what these two hold.
using namespace figures;
using namespace session;

enum class Face : std::uint8_t { text, bold, code };

struct Style {
  Colour colour = 0;
  float size = 14;
  Face face = Face::text;
};

/// What all painters of one window share.
struct Look {
  const Theme* theme = &dark_theme();
  std::array<ImFont*, 3> fonts{};
  /// When set, each visible piece of text is appended as "x y width height panel text", in pixels. Tests read it.
  std::string* log = nullptr;
};

/// A small value: a coordinate system, in the Dear ImGui window that is current.
class Painter {
 public:
  Painter(const Look& look, float scale, ImVec2 origin = {}, const char* panel = "window")
      : theme(*look.theme), look_(look), scale_(scale), origin_(origin), panel_(panel) {}

  const Theme& theme;

  /// One whose origin is at `origin`, and whose units are `zoom` of these.
  Painter within(Point origin, float zoom = 1) const { return {look_, scale_ * zoom, pixel(origin), panel_}; }
  /// One that draws for a panel, which the log calls by this word.
  Painter named(const char* panel) const { return {look_, scale_, origin_, panel}; }
  float scale() const { return scale_; }
  ImVec2 pixel(Point point) const;
  Point mouse() const;
  /// Whether the pointer is over `area`, and nothing covers it.
  bool hovers(Rect area) const;
  /// Makes `area` the Dear ImGui item that the Is... functions ask about. True when it is clicked.
  bool item(const std::string& id, Rect area) const;

  void fill(Rect area, Colour colour, float radius = 0, ImDrawFlags corners = 0) const;
  void outline(Rect area, Colour colour, float radius = 0, float thickness = 1) const;
  void line(Point from, Point to, Colour colour, float thickness = 1) const;
  void path(std::span<const Point> points, Colour colour, float thickness) const;
  void dashed(std::span<const Point> points, Colour colour, float thickness) const;
  void dot(Point centre, float radius, Colour colour) const;
  void ring(Point centre, float radius, Colour colour) const;
  void triangle(Point a, Point b, Point c, Colour colour) const;
  void image(Rect area, unsigned texture) const;

  float width(std::string_view text, const Style& style) const;
  /// `at` is the left end of the text, at half its height. Returns the width.
  float text(Point at, std::string_view text, const Style& style) const;
  float text_right(Point at, std::string_view text, const Style& style) const;
  void text_centred(Point at, std::string_view text, const Style& style) const;
  /// Cut short with an ellipsis where it is wider than `room`.
  std::string fit(std::string_view text, const Style& style, float room) const;
  /// Notes something for the log that has no text of its own.
  void record(Rect area, std::string_view text) const;

 private:
  float font_size(const Style& style) const;
  float stroke(float thickness) const;

  const Look& look_;
  float scale_;
  ImVec2 origin_;
  const char* panel_;
};

/// Keeps drawing and input inside an area while it lives.
class Clip {
 public:
  Clip(const Painter& painter, Rect area) {
    ImGui::PushClipRect(painter.pixel({area.x, area.y}), painter.pixel({area.right(), area.bottom()}), true);
  }
  ~Clip() { ImGui::PopClipRect(); }
  Clip(const Clip&) = delete;
  Clip& operator=(const Clip&) = delete;
};

}  // namespace warpstep::ui
