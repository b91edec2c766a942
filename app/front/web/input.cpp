// Hands the page's events to Dear ImGui. page/events.js calls these.
#include <emscripten.h>
#include <imgui.h>

#include <string_view>

#include "front/ui/kit/actions.h"

namespace warpstep::web {
namespace {

ImGuiKey key_named(std::string_view name) {
  for (int code = ImGuiKey_NamedKey_BEGIN; code <= ImGuiKey_KeypadEqual; ++code) {
    if (const auto key = static_cast<ImGuiKey>(code); name == ImGui::GetKeyName(key)) return key;
  }
  return ImGuiKey_None;
}

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE void hold_modifiers(bool ctrl, bool shift, bool alt) {
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, ctrl);
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Shift, shift);
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Alt, alt);
}

/// Whether the window has a use for that chord, so that the browser must not act on it.
EMSCRIPTEN_KEEPALIVE bool takes_key(const char* name, bool ctrl, bool shift, bool alt) {
  const ImGuiKey key = key_named(name);
  const bool is_function = key >= ImGuiKey_F1 && key <= ImGuiKey_F24;
  const bool edits = ImGui::GetIO().WantTextInput && (key < ImGuiKey_0 || key == ImGuiKey_A || key == ImGuiKey_Z);
  return key != ImGuiKey_None &&
         (edits || !(ctrl || alt || is_function) ||
          ui::is_bound(key | (ctrl ? ImGuiMod_Ctrl : 0) | (shift ? ImGuiMod_Shift : 0) | (alt ? ImGuiMod_Alt : 0)));
}

EMSCRIPTEN_KEEPALIVE void press_key(const char* name, bool is_down) {
  ImGui::GetIO().AddKeyEvent(key_named(name), is_down);
}
EMSCRIPTEN_KEEPALIVE void type_text(const char* text) { ImGui::GetIO().AddInputCharactersUTF8(text); }
EMSCRIPTEN_KEEPALIVE void move_pointer(float x, float y) { ImGui::GetIO().AddMousePosEvent(x, y); }
EMSCRIPTEN_KEEPALIVE void press_button(int button, bool is_down) {
  ImGui::GetIO().AddMouseButtonEvent(button, is_down);
}
EMSCRIPTEN_KEEPALIVE void turn_wheel(float across, float up) { ImGui::GetIO().AddMouseWheelEvent(across, up); }
EMSCRIPTEN_KEEPALIVE void set_focus(bool has_focus) { ImGui::GetIO().AddFocusEvent(has_focus); }
}

}  // namespace warpstep::web
