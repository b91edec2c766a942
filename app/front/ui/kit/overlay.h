// A layer over the whole window that takes the keys and the mouse: for a question that must be answered first.
#pragma once

#include <optional>

#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

/// The whole window, in the painter's units.
Rect whole_window(const Painter& painter);

/// Lives for one frame, and is open in each frame in which it is made. The painter draws into it while it lives.
class Overlay {
 public:
  Overlay(const Painter& painter, const char* id);
  ~Overlay() { ImGui::EndPopup(); }
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;

  /// Dims all but `lit`.
  void dim(Rect lit = {}) const;
  /// Draws a card, and returns the room inside it, which is `inner`.
  Rect card(Rect inner) const;
  /// Dims all, and draws a card in the middle of `area`. Returns the room beneath its title.
  Rect card(Rect area, float width, float height, const char* title) const;
  /// A key that is held does not count, and nor does the one that opened the overlay.
  bool struck(ImGuiKeyChord chord) const;
  /// Cancel and `action`, at the right of `row`. Tab, Left and Right move the focus, and Enter presses. Once either is
  /// pressed, or Esc, it closes and returns whether that was `action`.
  std::optional<bool> confirm(Rect row, const char* action, bool& is_on_action) const;
  /// Call it in the last frame, so that the key which closed it reaches nothing else.
  void close() const;

 private:
  const Painter& painter_;
  bool is_new_;
};

/// Marks the control that Enter would press.
void draw_focus(const Painter& painter, Rect control, float radius = 6);

}  // namespace warpstep::ui
