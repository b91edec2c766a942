#include "front/ui/kit/typing.h"

#include <imgui_internal.h>

#include <algorithm>
#include <array>

#include "front/ui/kit/widgets.h"

namespace warpstep::ui {
namespace {

/// None for an event that is not about one.
ImGuiKeyChord modifier_of(const ImGuiInputEvent& event) {
  return event.Type == ImGuiInputEventType_Key ? static_cast<ImGuiKeyChord>(event.Key.Key) & ImGuiMod_Mask_ : 0;
}

Stroke stroke_of(ImGuiKeyChord modifiers, ImGuiKey key) {
  return {modifiers | (key == ImGuiKey_KeypadEnter ? ImGuiKey_Enter : key)};
}

void add_character(std::vector<Stroke>& all, unsigned code) {
  if (code < ' ' || code == 0x7F) return;
  std::array<char, 5> bytes{};
  ImTextCharToUtf8(bytes.data(), code);
  all.push_back({0, bytes.data()});
}

bool is_shift(const ImGuiInputEvent& event) {
  return event.Type == ImGuiInputEventType_Key &&
         (modifier_of(event) == ImGuiMod_Shift || event.Key.Key == ImGuiKey_LeftShift ||
          event.Key.Key == ImGuiKey_RightShift);
}

/// A character, or a key that does nothing but make one.
bool is_plain_typing(const ImGuiInputEvent& event) {
  if (event.Type != ImGuiInputEventType_Key) return event.Type == ImGuiInputEventType_Text;
  const ImGuiKey key = event.Key.Key;
  return is_shift(event) || key == ImGuiKey_Space || (key >= ImGuiKey_0 && key <= ImGuiKey_Z) ||
         (key >= ImGuiKey_Apostrophe && key <= ImGuiKey_GraveAccent);
}

/// Dear ImGui hands out about one key a frame, so on a slow display the text would fall ever further behind.
void catch_up(std::vector<Stroke>& all) {
  ImVector<ImGuiInputEvent>& queue = ImGui::GetCurrentContext()->InputEventsQueue;
  for (ImGuiInputEvent* event = queue.begin(); event != queue.end() && is_plain_typing(*event);) {
    const bool is_text = event->Type == ImGuiInputEventType_Text;
    if (is_text) add_character(all, event->Text.Char);
    // It must still learn that a key which it saw go down has come up.
    const bool is_needed =
        !is_text && (is_shift(*event) || (!event->Key.Down && ImGui::GetKeyData(event->Key.Key)->Down));
    event = is_needed ? event + 1 : queue.erase(event);
  }
}

}  // namespace

std::vector<Stroke> strokes() {
  if (is_under_menu()) return {};
  const ImGuiContext& context = *ImGui::GetCurrentContext();
  // Each of a modifier's events turns it over, so this finds those that were held before the frame.
  ImGuiKeyChord held = context.IO.KeyMods;
  for (const ImGuiInputEvent& event : context.InputEventsTrail) held ^= modifier_of(event);

  std::vector<Stroke> all;
  for (const ImGuiInputEvent& event : context.InputEventsTrail) {
    if (event.Type == ImGuiInputEventType_Text) {
      add_character(all, event.Text.Char);
    } else if (modifier_of(event) != 0) {
      held ^= modifier_of(event);
    } else if (event.Type == ImGuiInputEventType_Key && event.Key.Down &&
               ImGui::TestKeyOwner(event.Key.Key, ImGuiKeyOwner_Any)) {
      all.push_back(stroke_of(held, event.Key.Key));
    }
  }
  if ((held & ~ImGuiMod_Shift) == 0 && std::ranges::all_of(context.InputEventsTrail, is_plain_typing)) catch_up(all);
  for (int code = ImGuiKey_Tab; code <= ImGuiKey_KeypadEnter; ++code) {
    const auto key = static_cast<ImGuiKey>(code);
    if (ImGui::IsKeyPressed(key) && !ImGui::IsKeyPressed(key, false)) all.push_back(stroke_of(held, key));
  }
  return all;
}

void keep_keys() {
  ImGuiContext& context = *ImGui::GetCurrentContext();
  context.IO.WantTextInput = context.PlatformImeData.WantTextInput = true;
}

void use_up(ImGuiKey key) {
  // A lock on a key that is up would swallow a press in the next frame.
  if (!ImGui::IsKeyDown(key) && !(key == ImGuiKey_Enter && ImGui::IsKeyDown(ImGuiKey_KeypadEnter))) return;
  const ImGuiID owner = ImHashStr("used up");
  ImGui::SetKeyOwner(key, owner, ImGuiInputFlags_LockUntilRelease);
  if (key == ImGuiKey_Enter) ImGui::SetKeyOwner(ImGuiKey_KeypadEnter, owner, ImGuiInputFlags_LockUntilRelease);
}

}  // namespace warpstep::ui
