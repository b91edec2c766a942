// C++ source split into tokens, for colouring it and for reading the expressions on a line.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpstep {

enum class TokenKind : std::uint8_t { word, number, text, comment, directive, symbol };

struct Token {
  TokenKind kind = TokenKind::symbol;
  std::string_view text;  ///< A view into the line.

  /// Its text, but for the brackets of a launch, which are given without a space.
  std::string_view spelling() const { return text == "<< <" ? "<<<" : text == ">> >" ? ">>>" : text; }
};

/// Takes a file a line at a time, since a block comment carries over. White space is dropped.
class Tokenizer {
 public:
  std::vector<Token> split(std::string_view line);

 private:
  Token take(std::string_view rest);

  bool in_comment_ = false;
};

}  // namespace warpstep
