#include "front/ui/kit/overlay.h"

#include "front/ui/kit/typing.h"

namespace warpstep::ui {

Rect whole_window(const Painter& painter) {
  const ImVec2 origin = painter.pixel({});
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  const float scale = painter.scale();
  return {-origin.x / scale, -origin.y / scale, size.x / scale, size.y / scale};
}

Overlay::Overlay(const Painter& painter, const char* id) : painter_(painter), is_new_(!ImGui::IsPopupOpen(id)) {
  if (is_new_) ImGui::OpenPopup(id);
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
  // It is open and has a size, so it always begins.
  ImGui::BeginPopup(id, ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse |
                            ImGuiWindowFlags_NoNav | ImGuiWindowFlags_NoBackground);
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
  painter_.box(inner.inset(-20, -18), painter_.theme.panel, painter_.theme.muted, 12);
  return inner;
}

Rect Overlay::card(Rect area, float width, float height, const char* title) const {
  dim();
  Rect inner = card({area.centre().x - width / 2, area.centre().y - height / 2, width, height});
  painter_.text({inner.x, inner.cut_top(24, 10).centre().y}, title, {painter_.theme.text, 18, Face::bold});
  return inner;
}

bool Overlay::struck(ImGuiKeyChord chord) const {
  return !is_new_ && pressed(chord) &&
         (chord == ImGuiKey_Enter || ImGui::IsKeyPressed(static_cast<ImGuiKey>(chord & ~ImGuiMod_Mask_), false));
}

std::optional<bool> Overlay::confirm(Rect row, const char* action, bool& is_on_action) const {
  if (struck(ImGuiKey_Tab) || struck(ImGuiKey_RightArrow)) is_on_action = !is_on_action;
  if (struck(ImGuiMod_Shift | ImGuiKey_Tab) || struck(ImGuiKey_LeftArrow)) is_on_action = !is_on_action;
  std::optional<bool> answer;
  for (const auto& [label, is_action] : {std::pair(action, true), {"Cancel", false}}) {
    const Rect place = row.cut_right(std::max(84.0F, button_width(painter_, label) + 8), 10);
    if (button(painter_, place, {label, "", Icon::none, is_action == is_on_action})) answer = is_action;
    if (is_action == is_on_action) draw_focus(painter_, place);
  }
  if (struck(ImGuiKey_Enter)) answer = is_on_action;
  if (struck(ImGuiKey_Escape)) answer = answer.value_or(false);
  if (answer.has_value()) close();
  return answer;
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
