// PTX text as a stream of tokens (4 Syntax).
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace warpstep::ptx {

class ParseError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A token is a string literal, one punctuation mark, or a word. Dots and `::` join words: `ld.shared::cta.u32` is one.
/// A directive is split at each dot, so that `.reg.b32` reads as `.reg .b32` does.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) { advance(); }

  /// Empty at the end of the text.
  std::string_view peek() const { return token_; }
  bool at_end() const { return token_.empty(); }
  bool at_number() const { return !at_end() && token_[0] >= '0' && token_[0] <= '9'; }

  /// Throws ParseError at the end of the text, so no loop that takes tokens can run forever.
  std::string_view take();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  /// An integer literal in any base, with an optional minus sign.
  std::uint64_t take_integer();
  void skip_line();
  void skip_past(std::string_view token);

  [[noreturn]] void fail(const std::string& problem) const;

 private:
  void skip_blanks();
  void advance();

  std::string_view rest_;
  std::string_view token_;
  int line_ = 1;
};

}  // namespace warpstep::ptx
