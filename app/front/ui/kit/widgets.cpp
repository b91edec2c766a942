#include "front/ui/kit/widgets.h"

#include <algorithm>
#include <cmath>

namespace warpstep::ui {
namespace {

constexpr float button_text_size = 13;
constexpr float chip_size = 11;

/// A line with a head at its end.
void draw_arrow(const Painter& painter, std::span<const Point> points, Colour colour) {
  const Point tip = points.back();
  const Point from = points[points.size() - 2];
  const float length = std::hypot(tip.x - from.x, tip.y - from.y);
  const Point along{(tip.x - from.x) / length * 3, (tip.y - from.y) / length * 3};
  painter.path(points, colour, 1.7F);
  painter.path(std::array<Point, 3>{{{tip.x - along.x - along.y, tip.y - along.y + along.x},
                                     tip,
                                     {tip.x - along.x + along.y, tip.y - along.y - along.x}}},
               colour, 1.7F);
}

/// The dot is the call.
void draw_stride_icon(const Painter& painter, Point centre, Icon icon, Colour colour) {
  const auto [x, y] = centre;
  const float way = icon == Icon::back_over ? -1 : 1;
  std::vector<Point> arrow = {
      {x - 6 * way, y + 1}, {x - 4.5F * way, y - 3}, {x - way, y - 5}, {x + 3 * way, y - 4}, {x + 6 * way, y + 1}};
  if (icon == Icon::into) arrow = {{x, y - 7}, {x, y + 1}};
  if (icon == Icon::out) arrow = {{x, y + 1}, {x, y - 7}};
  if (icon == Icon::back_out) arrow = {{x + 2, y + 1}, {x + 2, y - 2}, {x, y - 4}, {x - 6, y - 4}};
  draw_arrow(painter, arrow, colour);
  painter.dot({x + (icon == Icon::back_out ? 2 : 0), y + 5}, 2, colour);
}

void draw_icon(const Painter& painter, Point centre, Icon icon, Colour colour) {
  const auto [x, y] = centre;
  const float way = icon == Icon::first || icon == Icon::back || icon == Icon::resume_back ? -1 : 1;
  switch (icon) {
    case Icon::play: painter.triangle({x - 4, y - 7}, {x + 7, y}, {x - 4, y + 7}, colour); break;
    case Icon::stop: painter.fill({x - 5, y - 5, 10, 10}, colour, 1); break;
    case Icon::pause:
      painter.fill({x - 5, y - 6, 4, 12}, colour);
      painter.fill({x + 1, y - 6, 4, 12}, colour);
      break;
    case Icon::first:
    case Icon::last:
      painter.triangle({x - 5 * way, y - 6}, {x + 4 * way, y}, {x - 5 * way, y + 6}, colour);
      painter.fill({x + 5 * way - 1, y - 6, 2, 12}, colour);
      break;
    case Icon::resume:
    case Icon::resume_back:
      painter.triangle({x - 3 * way, y - 6}, {x + 5 * way, y}, {x - 3 * way, y + 6}, colour);
      painter.dot({x + 6 * way, y}, 2.6F, painter.theme.error);
      break;
    case Icon::over:
    case Icon::back_over:
    case Icon::into:
    case Icon::out:
    case Icon::back_out: draw_stride_icon(painter, centre, icon, colour); break;
    case Icon::find:
      painter.ring({x - 1, y - 1}, 4.2F, colour);
      painter.line({x + 2, y + 2}, {x + 6, y + 6}, colour, 2);
      break;
    default:
      painter.path(std::array<Point, 3>{{{x - 3 * way, y - 6}, {x + 3 * way, y}, {x - 3 * way, y + 6}}}, colour, 2.2F);
  }
}

Painter begin_child(const Painter& outer, const char* id, Rect area) {
  ImGui::SetCursorScreenPos(outer.pixel({area.x, area.y}));
  ImGui::BeginChild(id, {std::max(1.0F, area.width * outer.scale()), std::max(1.0F, area.height * outer.scale())}, 0,
                    ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoNav | ImGuiWindowFlags_HorizontalScrollbar);
  return outer.within({area.x - ImGui::GetScrollX() / outer.scale(), area.y - ImGui::GetScrollY() / outer.scale()});
}

/// Fills the current window.
void draw_tip(const Painter& painter, const std::string& text) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 origin = painter.pixel({});
  // A painter inside a zoomed picture would make the text as small as the picture's.
  const Painter inner = painter.named("tooltip").within(
      {(corner.x - origin.x) / painter.scale(), (corner.y - origin.y) / painter.scale()},
      ImGui::GetStyle().FontScaleMain / painter.scale());
  const Prose prose(inner, text, {painter.theme.text, button_text_size}, 320);
  const Rect area{0, 0, prose.width() + 20, prose.height() + 14};
  inner.box(area, painter.theme.card, painter.theme.muted, 6);
  prose.draw({10, 7});
  ImGui::Dummy({area.width * inner.scale(), area.height * inner.scale()});
}

}  // namespace

float button_width(const Painter& painter, const std::string& label) {
  return painter.width(label, {0, button_text_size, Face::bold}) + 20;
}

bool button(const Painter& painter, Rect area, const Button& look, std::size_t number) {
  const Theme& theme = painter.theme;
  ImGui::PushID(static_cast<int>(number));
  const bool clicked = painter.item(look.label, area) && look.is_enabled;
  ImGui::PopID();
  const bool is_hot = ImGui::IsItemHovered() && look.is_enabled;
  if (ImGui::IsItemHovered() && !ImGui::IsItemActive() && !look.hint.empty()) tooltip(painter, look.hint);
  const bool is_lit = look.is_on && look.is_enabled;
  painter.fill(area, is_lit ? faded(theme.accent, is_hot ? 0.85F : 1) : is_hot ? theme.border : theme.card, 6);
  if (!is_lit) painter.outline(area, theme.border, 6);
  const Colour colour = is_lit ? theme.on_accent : faded(theme.text, look.is_enabled ? 1 : 0.3F);
  if (look.icon == Icon::none) {
    const Style style{colour, button_text_size, is_lit ? Face::bold : Face::text};
    painter.text_centred(area.centre(), look.label, style, area.width - 6);
  } else {
    draw_icon(painter, area.centre(), look.icon, colour);
    painter.record(area, look.label);
  }
  return clicked;
}

Button look_of(const Action& action, Button look) {
  if (look.label.empty()) look.label = action.label;
  if (look.hint.empty()) look.hint = action.meaning;
  if (look.icon == Icon::none) look.icon = action.icon;
  if (look.is_enabled && action.keys[0] != 0) look.hint += " (**" + key_name(action) + "**)";
  return look;
}

bool button(const Painter& painter, Rect area, const Action& action, const Button& look) {
  return button(painter, area, look_of(action, look)) || (look.is_enabled && pressed(action));
}

bool header_button(const Painter& painter, Rect& header, const Action& action, const Button& look) {
  const Button shown = look_of(action, look);
  const float width = shown.icon != Icon::none ? 26 : std::clamp(button_width(painter, shown.label) - 6, 24.0F, 180.0F);
  const bool is_clicked = width <= header.width && button(painter, header.cut_right(width, 4).inset(0, 4), shown);
  return is_clicked || (look.is_enabled && pressed(action));
}

float chip_width(const Painter& painter, std::string_view text) {
  return painter.width(text, {0, chip_size, Face::bold}) + 12;
}

float chip(const Painter& painter, Point at, std::string_view text, Colour colour) {
  const Rect area{at.x, at.y - 8, chip_width(painter, text), 16};
  painter.fill(area, faded(colour, 0.18F), 8);
  painter.text_centred(area.centre(), text, {colour, chip_size, Face::bold});
  return area.width;
}

void verdict_mark(const Painter& painter, Point centre, bool is_right) {
  const auto [x, y] = centre;
  const Colour ink = painter.theme.panel;
  painter.dot(centre, 8, is_right ? painter.theme.good : painter.theme.error);
  if (is_right) return painter.path(std::array<Point, 3>{{{x - 4, y}, {x - 1, y + 3}, {x + 4, y - 3}}}, ink, 1.9F);
  for (const float way : {-3.2F, 3.2F})
    painter.path(std::array<Point, 2>{{{x - way, y - 3.2F}, {x + way, y + 3.2F}}}, ink, 1.9F);
}

void tooltip(const Painter& painter, const std::string& text) {
  if (!ImGui::BeginTooltip()) return;
  draw_tip(painter, text);
  ImGui::EndTooltip();
}

void tooltip(const Painter& painter, const std::string& text, Rect beside) {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const Rect around = beside.inset(-6, -6);
  const ImVec2 from = painter.pixel({around.x, around.y});
  const ImVec2 to = painter.pixel({around.right(), around.bottom()});
  const bool is_left = to.x > screen.x * 0.65F;
  const bool is_above = from.y > screen.y - to.y;
  ImGui::SetNextWindowPos({is_left ? from.x : to.x, is_above ? from.y : to.y}, ImGuiCond_Always,
                          {is_left ? 1.0F : 0.0F, is_above ? 1.0F : 0.0F});
  // The pointer may have a tooltip of its own at the same time.
  constexpr ImGuiWindowFlags flags = ImGuiWindowFlags_Tooltip | ImGuiWindowFlags_NoInputs |
                                     ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize;
  if (ImGui::Begin("placed tooltip", nullptr, flags)) draw_tip(painter, text);
  ImGui::End();
}

void placeholder(const Painter& painter, Rect area, std::string_view text) {
  const Prose prose(painter, text, {painter.theme.muted, button_text_size}, std::min(area.width - 24, 380.0F));
  prose.draw({area.centre().x - prose.width() / 2, std::max(area.y, area.centre().y - prose.height() / 2)});
}

Rect panel(const Painter& painter, Rect& area, std::string_view title) {
  painter.fill(area, painter.theme.panel, 8);
  Rect header = area.cut_top(30).inset(12, 0);
  if (!title.empty()) painter.cut_label(header, title, {painter.theme.muted, 12, Face::bold}, 12);
  area.cut_bottom(4);
  return header;
}

float splitter(const Painter& painter, const std::string& id, Rect gap) {
  const bool is_upright = gap.height > gap.width;
  painter.item(id, gap);
  if (!ImGui::IsItemHovered() && !ImGui::IsItemActive()) return 0;
  ImGui::SetMouseCursor(is_upright ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
  painter.fill(is_upright ? gap.inset(2, 8) : gap.inset(8, 2), painter.theme.accent, 1);
  if (!ImGui::IsItemActive()) return 0;
  return is_upright ? painter.mouse().x - gap.centre().x : painter.mouse().y - gap.centre().y;
}

void scroll_bar(const Painter& painter, const char* id, Rect track, double& position, double shown, double whole) {
  if (whole <= shown + 1e-3 || shown <= 0) return;
  const bool is_upright = track.height > track.width;
  const float length = is_upright ? track.height : track.width;
  const float thumb = std::max(20.0F, length * static_cast<float>(shown / whole));
  const float travel = std::max(1.0F, length - thumb);
  const float start = travel * static_cast<float>(position / (whole - shown));
  painter.item(id, track);
  const float mouse = is_upright ? painter.mouse().y - track.y : painter.mouse().x - track.x;
  float& held_at = *ImGui::GetStateStorage()->GetFloatRef(ImGui::GetItemID());
  if (ImGui::IsItemActivated()) held_at = mouse >= start && mouse < start + thumb ? mouse - start : thumb / 2;
  if (ImGui::IsItemActive()) position = std::clamp((mouse - held_at) / travel, 0.0F, 1.0F) * (whole - shown);
  const Theme& theme = painter.theme;
  painter.fill(is_upright ? Rect{track.x + 2, track.y + start, track.width - 4, thumb}
                          : Rect{track.x + start, track.y + 2, thumb, track.height - 4},
               ImGui::IsItemActive() ? theme.accent : faded(theme.muted, ImGui::IsItemHovered() ? 1 : 0.6F), 3);
}

ScrollArea::ScrollArea(const Painter& outer, const char* id, Rect area) : painter_(begin_child(outer, id, area)) {}

Rect ScrollArea::visible() const {
  const float scale = painter_.scale();
  return {ImGui::GetScrollX() / scale, ImGui::GetScrollY() / scale,
          (ImGui::GetWindowWidth() - ImGui::GetStyle().ScrollbarSize) / scale - 1, ImGui::GetWindowHeight() / scale};
}

void ScrollArea::set_content(float width, float height) const {
  ImGui::SetCursorScreenPos(painter_.pixel({}));
  ImGui::Dummy({width * painter_.scale(), height * painter_.scale()});
}

void ScrollArea::reveal(float top, float bottom) const {
  const Rect shown = visible();
  if (top >= shown.y && bottom <= shown.bottom()) return;
  scroll_to(std::max(0.0F, top - std::max(0.0F, shown.height - (bottom - top)) / 2));
}

void ScrollArea::reveal_across(float left, float right) const {
  const Rect shown = visible();
  if (left < shown.x || right > shown.right())
    ImGui::SetScrollX(std::max(0.0F, right - shown.width) * painter_.scale());
}

void ScrollArea::scroll_by_keys(const Action& action) const {
  const float stride = 60 * painter_.scale();
  const ImGuiKeyChord held = action.keys[0] & ImGuiMod_Mask_;
  if (const int way = way_of(action)) ImGui::SetScrollY(std::max(0.0F, ImGui::GetScrollY() + way * stride));
  if (const int way = pressed(held | ImGuiKey_RightArrow) - pressed(held | ImGuiKey_LeftArrow))
    ImGui::SetScrollX(std::max(0.0F, ImGui::GetScrollX() + way * stride));
}

}  // namespace warpstep::ui
