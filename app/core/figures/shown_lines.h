// A source file as the panels draw it.
#pragma once

#include "core/model/source.h"
#include "core/syntax/tokens.h"

namespace warpstep::figures {

/// The bytes of a line that go on one row of the screen.
struct LinePiece {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t indent = 0;
};

/// At least one piece. It breaks after a space, a comma or a bracket if it can, and what follows goes a little further
/// in than the line began.
std::vector<LinePiece> wrap_line(std::string_view text, std::size_t columns);

/// With tabs expanded. It has no lines for a file that `sources` lacks.
class ShownLines {
 public:
  ShownLines() = default;
  ShownLines(const Sources& sources, int file);

  int count() const { return count_; }
  /// Lines count from 1. Tokens are found when they are first asked for, and point into the text.
  std::string_view text(int line) const { return code_.line_text(line - 1); }
  std::vector<Token> tokens(int line) const { return code_.line(line - 1); }
  /// Whether its code does, so that a list goes on in the next line.
  bool ends_in_comma(int line) const;

 private:
  syntax::Highlighter code_;
  int count_ = 0;
};

}  // namespace warpstep::figures
