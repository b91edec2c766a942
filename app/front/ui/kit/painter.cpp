#include "front/ui/kit/painter.h"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/text/encoding.h"

namespace warpstep::ui {
namespace {

ImDrawList& canvas() { return *ImGui::GetWindowDrawList(); }

/// Dear ImGui's size is the line's height. These make a style's size the em, so that the two families match.
constexpr std::array<float, 3> height_per_em = {1.21F, 1.21F, 1.257F};

}  // namespace

ImVec2 Painter::pixel(Point point) const {
  return {std::round(origin_.x + point.x * scale_), std::round(origin_.y + point.y * scale_)};
}

Point Painter::mouse() const {
  const ImVec2 position = ImGui::GetMousePos();
  return {(position.x - origin_.x) / scale_, (position.y - origin_.y) / scale_};
}

bool Painter::hovers(Rect area) const {
  return ImGui::IsWindowHovered() &&
         ImGui::IsMouseHoveringRect(pixel({area.x, area.y}), pixel({area.right(), area.bottom()}));
}

bool Painter::item(const std::string& id, Rect area) const {
  ImGui::SetCursorScreenPos(pixel({area.x, area.y}));
  return ImGui::InvisibleButton(id.c_str(),
                                {std::max(1.0F, area.width * scale_), std::max(1.0F, area.height * scale_)});
}

float Painter::stroke(float thickness) const {
  return std::max(1.0F, thickness <= 1 ? std::floor(thickness * scale_) : thickness * scale_);
}

void Painter::fill(Rect area, Colour colour, float radius, ImDrawFlags corners) const {
  canvas().AddRectFilled(pixel({area.x, area.y}), pixel({area.right(), area.bottom()}), colour, radius * scale_,
                         corners);
}

void Painter::outline(Rect area, Colour colour, float radius, float thickness) const {
  canvas().AddRect(pixel({area.x, area.y}), pixel({area.right(), area.bottom()}), colour, radius * scale_, 0,
                   stroke(thickness));
}

void Painter::box(Rect area, Colour colour, Colour edge, float radius, float thickness) const {
  fill(area, colour, radius);
  outline(area, edge, radius, thickness);
}

void Painter::line(Point from, Point to, Colour colour, float thickness) const {
  canvas().AddLine(pixel(from), pixel(to), colour, stroke(thickness));
}

void Painter::path(std::span<const Point> points, Colour colour, float thickness) const {
  for (const Point point : points)
    canvas().PathLineToMergeDuplicate({origin_.x + point.x * scale_, origin_.y + point.y * scale_});
  canvas().PathStroke(colour, 0, stroke(thickness));
}

void Painter::dashed(std::span<const Point> points, Colour colour, float thickness) const {
  constexpr float dash = 5;
  float travelled = 0;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const Point from = points[i - 1];
    const Point to = points[i];
    const float length = std::hypot(to.x - from.x, to.y - from.y);
    const auto along = [&](float distance) {
      return Point{std::lerp(from.x, to.x, distance / length), std::lerp(from.y, to.y, distance / length)};
    };
    for (auto n = static_cast<int>(travelled / (2 * dash));
         length > 0 && static_cast<float>(n) * 2 * dash < travelled + length; ++n) {
      const float begin = static_cast<float>(n) * 2 * dash - travelled;
      if (begin + dash > 0)
        path(std::array{along(std::max(begin, 0.0F)), along(std::min(begin + dash, length))}, colour, thickness);
    }
    travelled += length;
  }
}

void Painter::dot(Point centre, float radius, Colour colour) const {
  canvas().AddCircleFilled(pixel(centre), radius * scale_, colour);
}

void Painter::ring(Point centre, float radius, Colour colour) const {
  canvas().AddCircle(pixel(centre), radius * scale_, colour, 0, stroke(1.4F));
}

void Painter::triangle(Point a, Point b, Point c, Colour colour) const {
  // Only a clockwise shape gets smooth edges.
  if ((b.x - a.x) * (c.y - a.y) < (b.y - a.y) * (c.x - a.x)) std::swap(b, c);
  canvas().AddTriangleFilled(pixel(a), pixel(b), pixel(c), colour);
}

void Painter::image(Rect area, unsigned texture) const {
  canvas().AddImage(static_cast<ImTextureID>(texture), pixel({area.x, area.y}), pixel({area.right(), area.bottom()}));
}

float Painter::font_size(const Style& style) const {
  return std::round(style.size * scale_ * height_per_em[static_cast<std::size_t>(style.face)]);
}

float Painter::width(std::string_view text, const Style& style) const {
  if (text.empty()) return 0;
  return look_.fonts[static_cast<std::size_t>(style.face)]
             ->CalcTextSizeA(font_size(style), FLT_MAX, 0, text.data(), text.data() + text.size())
             .x /
         scale_;
}

float Painter::text(Point at, std::string_view text, const Style& style, std::optional<float> room) const {
  if (room) return this->text(at, fit(text, style, *room), style);
  if (text.empty()) return 0;
  const float height = font_size(style) / scale_;
  const Rect area{at.x, at.y - height / 2, width(text, style), height};
  canvas().AddText(look_.fonts[static_cast<std::size_t>(style.face)], font_size(style), pixel({area.x, area.y}),
                   style.colour, text.data(), text.data() + text.size());
  record(area, text);
  return area.width;
}

float Painter::text_right(Point at, std::string_view text, const Style& style, std::optional<float> room) const {
  if (room) return text_right(at, fit(text, style, *room), style);
  return this->text({at.x - width(text, style), at.y}, text, style);
}

void Painter::text_centred(Point at, std::string_view text, const Style& style, std::optional<float> room) const {
  if (room) return text_centred(at, fit(text, style, *room), style);
  this->text({at.x - width(text, style) / 2, at.y}, text, style);
}

float Painter::label(Rect area, std::string_view text, const Style& style) const {
  return this->text({area.x, area.centre().y}, text, style, area.width);
}

void Painter::cut_label(Rect& row, std::string_view text, const Style& style, float gap) const {
  row.cut_left(label(row, text, style), gap);
}

std::string Painter::fit(std::string_view text, const Style& style, float room) const {
  constexpr std::size_t longest = 400;
  if (text.size() <= longest && width(text, style) <= room + 0.5F) return std::string(text);
  text = text::cut(text, longest);
  const float ellipsis = width("…", style);
  while (!text.empty() && width(text, style) + ellipsis > room) text = text::cut(text, text.size() - 1);
  return std::string(text) + "…";
}

void Painter::record(Rect area, std::string_view text) const {
  const ImVec2 from = pixel({area.x, area.y});
  const ImVec2 to = pixel({area.right(), area.bottom()});
  if (look_.log == nullptr || !ImGui::IsRectVisible(from, to)) return;
  *look_.log += fmt::format("{} {} {} {} {} {}\n", from.x, from.y, to.x - from.x, to.y - from.y, panel_, text);
}

}  // namespace warpstep::ui
