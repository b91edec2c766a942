// The window's few controls and containers.
#pragma once

#include "front/ui/kit/actions.h"
#include "front/ui/kit/painter.h"

namespace warpstep::ui {

/// Between two panels.
constexpr float panel_gap = 6;

struct Button {
  std::string label;  ///< With an icon, it names the button but is not drawn.
  std::string hint;
  Icon icon = Icon::none;
  bool is_on = false;
  bool is_enabled = true;
};

inline Button play_button(bool is_playing, bool is_enabled) {
  return {.label = is_playing ? "Pause" : "", .icon = is_playing ? Icon::pause : Icon::play, .is_enabled = is_enabled};
}

float button_width(const Painter& painter, const std::string& label);
/// True when clicked.
bool button(const Painter& painter, Rect area, const Button& look);
/// Fills in from the action what `look` leaves empty, and names its key in the hint.
Button look_of(const Action& action, Button look = {});
/// An action's button. True when it is clicked or its key is pressed, unless it is disabled.
bool button(const Painter& painter, Rect area, const Action& action, const Button& look = {});
/// The same, cut from the right of a panel's title row. One for which there is no room is left to its key.
bool header_button(const Painter& painter, Rect& header, const Action& action, const Button& look = {});

/// A tinted label. `at` is its left end at half its height. Returns the width.
float chip(const Painter& painter, Point at, std::string_view text, Colour colour);
float chip_width(const Painter& painter, std::string_view text);

/// A tick or a cross, in a disc.
void verdict_mark(const Painter& painter, Point centre, bool is_right);

/// Beside the pointer. The text is prose.
void tooltip(const Painter& painter, const std::string& text);
/// Above or below an area, which it leaves in sight.
void tooltip(const Painter& painter, const std::string& text, Rect beside);

/// Says, in the middle of an empty area, what would fill it.
void placeholder(const Painter& painter, Rect area, std::string_view text);

/// Draws a panel's background and title, cuts the title row from `area`, and returns the room beside the title.
Rect panel(const Painter& painter, Rect& area, std::string_view title);

/// A draggable gap. Returns how far it was dragged in this frame, across its thin side.
float splitter(const Painter& painter, const std::string& id, Rect gap);

/// Along `track`, for a view of `shown` that is `position` into `whole`. Dragging changes `position`. It is left out
/// when all shows.
void scroll_bar(const Painter& painter, const char* id, Rect track, double& position, double shown, double whole);

/// An area that scrolls while it lives. Draw with `painter()`, whose origin is the top left of the content.
class ScrollArea {
 public:
  ScrollArea(const Painter& outer, const char* id, Rect area);
  ~ScrollArea() { ImGui::EndChild(); }
  ScrollArea(const ScrollArea&) = delete;
  ScrollArea& operator=(const ScrollArea&) = delete;

  const Painter& painter() const { return painter_; }
  /// The part of the content that shows, leaving room for the scroll bar.
  Rect visible() const;
  void set_content(float width, float height) const;
  void scroll_to(float top) const { ImGui::SetScrollY(top * painter_.scale()); }
  /// Scrolls only if that part of the content does not show.
  void reveal(float top, float bottom) const;
  void reveal_across(float left, float right) const;
  /// Lets the action scroll it down and up, and the other arrows with the same modifiers across.
  void scroll_by_keys(const Action& action) const;

 private:
  Painter painter_;
};

}  // namespace warpstep::ui
