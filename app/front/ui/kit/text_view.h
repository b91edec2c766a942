// Shows a text that is being edited, and turns keys and the mouse into edits. It draws only what is in sight.
#pragma once

#include <map>

#include "core/editing/text_buffer.h"
#include "core/syntax/tokens.h"
#include "front/ui/kit/painter.h"
#include "front/ui/kit/typing.h"

namespace warpstep::ui {

class TextView {
 public:
  /// Code has colours, line numbers and indenting. A field is one line.
  enum class Kind : std::uint8_t { code, lines, field };

  /// Prose that stands beneath a line. The line takes the colour of its first.
  struct Note {
    Colour colour = 0;
    std::string text;
  };
  using Notes = std::map<std::size_t, std::vector<Note>>;

  struct Show {
    std::string id;
    bool has_keys = true;
    std::string hint;  ///< In place of an empty text.
    Notes notes;
  };

  /// It must always be given the same buffer.
  explicit TextView(Kind kind) : kind_(kind) {}

  /// Does nothing for a key that has no meaning in a text.
  void take(editing::TextBuffer& buffer, const Stroke& stroke);
  /// True when it was clicked.
  bool draw(const Painter& painter, Rect area, editing::TextBuffer& buffer, const Show& show);
  /// Scrolls the cursor's line to the middle, unless it is well in sight.
  void show_cursor() { reveal_ = Reveal::centre; }
  /// While a selection is dragged past an edge, it needs frames though nothing moves.
  bool is_scrolling() const { return is_scrolling_; }

 private:
  enum class Reveal : std::uint8_t { no, edge, centre };
  enum class Unit : std::uint8_t { character, word, line };
  struct Layout;

  bool take_motion(editing::TextBuffer& buffer, ImGuiKeyChord chord);
  void take_command(editing::TextBuffer& buffer, ImGuiKeyChord chord) const;
  bool take_mouse(const Layout& layout, editing::TextBuffer& buffer, const std::string& id);
  void scroll(const Layout& layout, const editing::TextBuffer& buffer);
  void draw_line(const Layout& layout, const editing::TextBuffer& buffer, std::size_t line, const Show& show) const;

  Kind kind_;
  /// In the painter's units. A float would be too coarse far down a long file.
  double top_ = 0;
  double left_ = 0;
  int page_ = 10;
  Reveal reveal_ = Reveal::edge;
  Unit unit_ = Unit::character;
  editing::TextBuffer::Range grabbed_;  ///< What the click that began a drag selected.
  bool is_scrolling_ = false;
  syntax::Highlighter code_;
  std::optional<std::uint64_t> tokenized_revision_;
};

}  // namespace warpstep::ui
