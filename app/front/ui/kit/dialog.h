// A card in the middle of a dimmed window, which has the keys and the mouse until it closes.
#pragma once

#include "front/ui/kit/overlay.h"
#include "front/ui/kit/text_view.h"

namespace warpstep::ui {

/// Lives for one frame. If a frame goes by without it, it has closed.
class Dialog {
 public:
  enum class State : std::uint8_t { closed, opening, open };

  /// The card is no larger than `area` allows.
  Dialog(const Painter& painter, Rect area, const std::string& title, State& state, Point size);
  ~Dialog();

  bool is_open() const { return overlay_.has_value(); }
  /// Without the key that did so reaching anything else.
  void close();
  /// Cuts the row of buttons from the bottom of `body`: Cancel, which closes it, and `action`. True when that is
  /// clicked.
  bool draw_buttons(const Button& action, const std::string& keys);
  /// A text in a box. True when it was clicked.
  bool draw_text(Rect box, TextView& view, editing::TextBuffer& buffer, const TextView::Show& show) const;

  Rect body;  ///< What is left of the card beneath its title.

 private:
  const Painter& painter_;
  State& state_;
  std::optional<Overlay> overlay_;
};

}  // namespace warpstep::ui
