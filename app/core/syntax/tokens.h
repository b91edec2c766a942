// C++ source split into tokens, for showing and editing it. The code may be broken or half typed.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/source.h"

namespace warpstep {

enum class TokenKind : std::uint8_t { word, keyword, cuda_word, number, text, comment, directive, symbol };

struct Token {
  TokenKind kind = TokenKind::symbol;
  std::string_view text;  ///< A view into the line.

  /// Its text, but for the brackets of a launch, which are given without a space.
  std::string_view spelling() const { return text == "<< <" ? "<<<" : text == ">> >" ? ">>>" : text; }
};

}  // namespace warpstep

namespace warpstep::syntax {

/// Parses a page of lines when one of them is first asked for, so the cost follows what is shown and not the file's
/// size. For one thread at a time, even where it is const. Views last until the text is set again or this is moved.
class Highlighter {
 public:
  explicit Highlighter(std::string text = "") { set_text(std::move(text)); }

  /// Keeps the pages above the first change.
  void set_text(std::string text);
  /// One more than there are line ends.
  std::size_t line_count() const { return starts_.size(); }
  /// From 0, without its ending or a byte order mark. Empty past the last.
  std::string_view line_text(std::size_t index) const;
  /// They cover all but white space. The far end of a very long line is one token.
  std::vector<Token> line(std::size_t index) const;

 private:
  struct Span {
    TokenKind kind;
    std::size_t begin;
    std::size_t size;
  };
  using Page = std::vector<std::vector<Span>>;

  Page read_page(std::size_t first) const;
  std::size_t line_at(std::size_t offset) const;

  std::string text_;
  std::vector<std::size_t> starts_;
  mutable std::map<std::size_t, Page> pages_;  ///< By their first lines.
};

/// Whether a launch's brackets have a space in them. nvcc takes `<< <` and `>> >`, but no other.
bool has_split_chevrons(std::string_view line);

/// Whether the code names `stdin`, or something that reads it.
bool reads_standard_input(const Sources& sources);

}  // namespace warpstep::syntax
