// A text that is being edited: its cursor, its selection and its history. Bytes that no edit touches stay as they are.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpstep::editing {

/// The column that follows a character which starts with `byte` and stands at `column`.
constexpr std::size_t column_after(char byte, std::size_t column) {
  return byte == '\t' ? column / 4 * 4 + 4 : column + 1;
}

enum class Motion : std::uint8_t { left, right, word_left, word_right, line_start, line_end, start, end };
/// The selection runs from the anchor to the cursor.
enum class Anchor : std::uint8_t { follows, stays };

/// Places are byte offsets into the text; lines and columns count from 0. The cursor is never inside a character, a
/// CRLF or the byte order mark. An edit takes time in proportion to the text.
class TextBuffer {
 public:
  struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  explicit TextBuffer(std::string text = "");

  const std::string& text() const { return text_; }
  /// Rises with each change of the text.
  std::uint64_t revision() const { return revision_; }
  std::size_t line_count() const { return starts_.size(); }
  std::size_t start_of(std::size_t line) const { return starts_[line]; }
  /// Before the line's ending.
  std::size_t end_of(std::size_t line) const;
  std::string_view line(std::size_t line) const { return part({start_of(line), end_of(line)}); }
  std::string_view part(Range range) const { return {text_.data() + range.begin, range.end - range.begin}; }
  std::size_t line_at(std::size_t place) const;
  std::size_t column_at(std::size_t place) const;
  /// The place on that line that is nearest to the column.
  std::size_t place_at(std::size_t line, double column) const;
  Range word_at(std::size_t place) const;
  /// With its ending.
  Range whole_line_at(std::size_t place) const;

  std::size_t cursor() const { return cursor_; }
  std::size_t anchor() const { return anchor_; }
  Range selection() const { return {std::min(anchor_, cursor_), std::max(anchor_, cursor_)}; }
  void select(std::size_t anchor, std::size_t cursor);
  /// To the line's first word.
  void go_to_line(std::size_t line);
  void move(Motion motion, Anchor anchor = Anchor::follows);
  /// Keeps to one column across shorter lines.
  void move_down(std::ptrdiff_t lines, Anchor anchor = Anchor::follows);

  /// One character. A closing brace that starts a line is set under the statement that it closes.
  void type(std::string_view character);
  /// Its line endings become this text's.
  void paste(std::string_view text);
  void break_line();
  /// The selection, or without one as far as the motion goes.
  void erase(Motion motion);
  /// The selected lines, or else up to the next stop.
  void indent();
  void unindent();
  void toggle_comment();
  /// As one edit, which leaves the cursor with the text that it was in.
  void replace_all(std::string_view text);
  /// False when there is nothing to undo, or to redo.
  bool undo() { return replay(undo_, redo_); }
  bool redo() { return replay(redo_, undo_); }

  /// Gives the lines the numbers, from 1, that they have in `text`. They keep them as they move.
  void number_lines(std::string_view text);
  /// Empty when that line is gone.
  std::optional<std::size_t> line_numbered(int number) const;

 private:
  /// What the latest edit was, while the next of its kind may still join it.
  enum class Run : std::uint8_t { none, typing, erasing };
  /// Puts `text` in place of `length` bytes. Applying it turns it into its own inverse.
  struct Edit {
    std::size_t at = 0;
    std::size_t length = 0;
    std::string text;
    std::size_t anchor = 0;
    std::size_t cursor = 0;
    std::vector<int> numbers;  ///< Of the lines that it brings back, if they are known.
  };

  void index_lines();
  void learn_habits();
  void apply(Edit& edit);
  void replace(Range range, std::string text, Run run = Run::none);
  bool replay(std::vector<Edit>& from, std::vector<Edit>& to);
  template <class Change>
  void change_lines(Change change);
  Range selected_lines() const;
  std::size_t snap(std::size_t place) const;
  std::size_t target_of(Motion motion) const;
  std::size_t before(std::size_t place) const;
  std::size_t after(std::size_t place) const;
  std::string_view statement_indentation(std::size_t line, std::string_view head) const;
  std::optional<std::string_view> block_indentation(std::size_t line) const;

  std::string text_;
  std::vector<std::size_t> starts_;
  std::vector<int> numbers_;  ///< One a line; 0 for a line that is new.
  std::string ending_;
  std::string indent_;
  std::size_t anchor_ = 0;
  std::size_t cursor_ = 0;
  std::optional<std::size_t> wanted_column_;
  std::vector<Edit> undo_;
  std::vector<Edit> redo_;
  Run run_ = Run::none;
  std::uint64_t revision_ = 0;
};

}  // namespace warpstep::editing
