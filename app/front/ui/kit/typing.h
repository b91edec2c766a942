// The keyboard, for whatever takes text.
#pragma once

#include <imgui.h>

#include <string>
#include <vector>

namespace warpstep::ui {

/// A key with its modifiers, or else a character.
struct Stroke {
  ImGuiKeyChord chord = 0;
  std::string character;
};

/// This frame's, in the order in which they were struck, and then the repeats. None while a menu has the keys.
/// The keypad's Enter comes as Enter.
std::vector<Stroke> strokes();
/// Keeps `pressed` from seeing letters and arrows, from now to the end of the next frame.
void keep_keys();
/// Hides a key from everything else until it is let go.
void use_up(ImGuiKey key);

}  // namespace warpstep::ui
