#include "front/ui/kit/actions.h"

#include <imgui_internal.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "front/ui/kit/typing.h"

namespace warpstep::ui {
namespace {

ImGuiKey key_of(ImGuiKeyChord chord) { return static_cast<ImGuiKey>(chord & ~ImGuiMod_Mask_); }

/// Those that were held when the key went down. In a slow frame, one may have been let go since.
ImGuiKeyChord modifiers_with(ImGuiKey key) {
  const ImGuiContext& context = *ImGui::GetCurrentContext();
  ImGuiKeyChord held = context.IO.KeyMods;
  for (int i = context.InputEventsTrail.Size; i-- > 0;) {
    const ImGuiInputEvent& event = context.InputEventsTrail[i];
    if (event.Type != ImGuiInputEventType_Key) continue;
    if (event.Key.Key == key && event.Key.Down) return held;
    const ImGuiKeyChord modifier = static_cast<ImGuiKeyChord>(event.Key.Key) & ImGuiMod_Mask_;
    held = event.Key.Down ? held & ~modifier : held | modifier;
  }
  return context.IO.KeyMods;
}

/// The function keys, and those with Ctrl that mean nothing to a text.
bool works_while_typing(ImGuiKeyChord chord) {
  const ImGuiKey key = key_of(chord);
  return (key >= ImGuiKey_F1 && key <= ImGuiKey_F12) ||
         ((chord & ImGuiMod_Ctrl) != 0 && key != ImGuiKey_LeftArrow && key != ImGuiKey_RightArrow);
}

/// Keys that move something always repeat when they are held. One that gives a hint or switches a view must not.
bool is_struck(ImGuiKeyChord chord, bool repeats) {
  const ImGuiKey key = key_of(chord);
  if (key == ImGuiKey_Enter && is_struck((chord & ImGuiMod_Mask_) | ImGuiKey_KeypadEnter, repeats)) return true;
  repeats |= (key >= ImGuiKey_Tab && key <= ImGuiKey_PageDown) || key == ImGuiKey_Backspace;
  return (!ImGui::GetIO().WantTextInput || works_while_typing(chord)) && ImGui::IsKeyPressed(key, repeats) &&
         modifiers_with(key) == (chord & ImGuiMod_Mask_);
}

}  // namespace

const Actions actions;  // NOLINT(bugprone-throwing-static-initialization)

std::string key_name(ImGuiKeyChord chord) {
  static const std::map<ImGuiKey, const char*> names = {
      {ImGuiKey_LeftArrow, "←"},  {ImGuiKey_RightArrow, "→"},   {ImGuiKey_UpArrow, "↑"},
      {ImGuiKey_DownArrow, "↓"},  {ImGuiKey_PageUp, "Page Up"}, {ImGuiKey_PageDown, "Page Down"},
      {ImGuiKey_Escape, "Esc"},   {ImGuiKey_KeypadAdd, "+"},    {ImGuiKey_Minus, "−"},
      {ImGuiKey_Backslash, "\\"}, {ImGuiKey_LeftBracket, "["},  {ImGuiKey_RightBracket, "]"}};
  const auto held = [&](ImGuiKeyChord modifier, const char* name) {
    return std::string((chord & modifier) != 0 ? name : "");
  };
  return held(ImGuiMod_Ctrl, "Ctrl ") + held(ImGuiMod_Alt, "Alt ") + held(ImGuiMod_Shift, "Shift ") +
         (names.contains(key_of(chord)) ? names.at(key_of(chord)) : ImGui::GetKeyName(key_of(chord)));
}

std::string key_name(const Action& action) {
  const ImGuiKeyChord on = action.keys[0];
  const ImGuiKeyChord back = action.back[0];
  if (action.count > 1) return key_name(on) + " to " + key_name(key_of(on) + action.count - 1);
  if (back == 0) return key_name(on);
  if (key_of(on) == key_of(back)) return key_name(on) + ", " + key_name(back);
  return key_name(back) + (key_name(key_of(on)).size() > std::strlen("↓") ? ", " : " ") + key_name(key_of(on));
}

std::string with_key(const std::string& label, const Action& action) { return label + " (" + key_name(action) + ")"; }

bool is_under_menu() {
  const ImGuiContext& context = *ImGui::GetCurrentContext();
  return context.OpenPopupStack.Size > context.BeginPopupStack.Size;
}

bool is_bound(ImGuiKeyChord chord) {
  return std::ranges::any_of(actions.all, [&](const Action& action) {
    return std::ranges::count(action.keys, chord) + std::ranges::count(action.back, chord) != 0;
  });
}

bool pressed(ImGuiKeyChord chord) { return !is_under_menu() && is_struck(chord, false); }

bool pressed(const Action& action) { return way_of(action) > 0; }

bool pressed(const Action& action, std::size_t number) {
  return std::cmp_less(number, action.count) && pressed(action.keys[0] + static_cast<ImGuiKeyChord>(number));
}

int way_of(const Action& action) {
  if (is_under_menu() && !action.works_under_menu) return 0;
  const auto is_down = [&](ImGuiKeyChord chord) { return chord != 0 && is_struck(chord, action.back[0] != 0); };
  return std::ranges::any_of(action.keys, is_down) ? 1 : std::ranges::any_of(action.back, is_down) ? -1 : 0;
}

bool take_key(const Action& action) {
  const auto found =
      std::ranges::find_if(action.keys, [](ImGuiKeyChord chord) { return chord != 0 && pressed(chord); });
  if (found != action.keys.end()) use_up(key_of(*found));
  return found != action.keys.end();
}

}  // namespace warpstep::ui
