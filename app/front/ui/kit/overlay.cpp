#include "front/ui/kit/overlay.h"

#include <imgui_internal.h>

#include "front/ui/kit/typing.h"

namespace warpstep::ui {

Rect whole_window(const Painter& painter) {
  const ImVec2 origin = painter.pixel({});
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  const float scale = painter.scale();
  return {-origin.x / scale, -origin.y / scale, size.x / scale, size.y / scale};
}

bool begin_layer(const char* id) {
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
  return ImGui::BeginPopup(id, ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollbar |
                                   ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoNav |
                                   ImGuiWindowFlags_NoBackground);
}

Overlay::Overlay(const Painter& painter, const char* id) : painter_(painter), is_new_(!ImGui::IsPopupOpen(id)) {
  if (is_new_) ImGui::OpenPopup(id);
  // It is open and has a size, so it always begins.
  begin_layer(id);
}

void Overlay::dim(Rect lit) const {
  Rect rest = whole_window(painter_);
  const Colour shade = faded(dark_theme().window, &painter_.theme == &dark_theme() ? 0.78F : 0.5F);
  painter_.fill(rest.cut_top(lit.y - rest.y), shade);
  painter_.fill(rest.cut_bottom(rest.bottom() - lit.bottom()), shade);
  painter_.fill(rest.cut_left(lit.x - rest.x), shade);
  painter_.fill(rest.cut_right(rest.right() - lit.right()), shade);
}

Rect Overlay::card(Rect inner) const {
  painter_.fill(inner.inset(-20, -18), painter_.theme.panel, 12);
  painter_.outline(inner.inset(-20, -18), painter_.theme.muted, 12);
  return inner;
}

Rect Overlay::card(Rect area, float width, float height) const {
  return card({area.centre().x - width / 2, area.centre().y - height / 2, width, height});
}

bool Overlay::struck(ImGuiKeyChord chord) const {
  return !is_new_ && pressed(chord) &&
         (chord == ImGuiKey_Enter || ImGui::IsKeyPressed(static_cast<ImGuiKey>(chord & ~ImGuiMod_Mask_), false));
}

std::optional<std::size_t> Overlay::choose(Rect row, std::span<const char* const> labels, std::size_t& focus) const {
  if (struck(ImGuiKey_Tab) || struck(ImGuiKey_RightArrow)) ++focus;
  if (struck(ImGuiMod_Shift | ImGuiKey_Tab) || struck(ImGuiKey_LeftArrow)) focus += labels.size() - 1;
  focus %= labels.size();
  std::optional<std::size_t> chosen;
  for (std::size_t i = labels.size(); i-- > 0;) {
    const Rect place = row.cut_right(std::max(84.0F, button_width(painter_, labels[i]) + 8), 10);
    if (button(painter_, place, {labels[i], "", Icon::none, i == focus})) chosen = i;
    if (i == focus) draw_focus(painter_, place);
  }
  return struck(ImGuiKey_Enter) ? focus : chosen;
}

void Overlay::close() const {
  ImGui::CloseCurrentPopup();
  for (const ImGuiKey key :
       {ImGuiKey_Escape, ImGuiKey_Enter, ImGuiKey_KeypadEnter, ImGuiKey_Space, ImGuiKey_RightArrow, ImGuiKey_PageDown})
    use_up(key);
}

void draw_focus(const Painter& painter, Rect control, float radius) {
  painter.outline(control.inset(-3, -3), painter.theme.accent, radius + 3, 1.6F);
}

}  // namespace warpstep::ui
