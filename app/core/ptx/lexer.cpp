#include "core/ptx/lexer.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace warpstep::ptx {
namespace {

bool is_word_byte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || byte == '$' || byte == '%';
}

}  // namespace

void Lexer::skip_blanks() {
  while (!rest_.empty()) {
    std::size_t length = 1;
    if (rest_.starts_with("//")) {
      length = std::min(rest_.find('\n'), rest_.size());
    } else if (rest_.starts_with("/*")) {
      length = std::min(rest_.find("*/", 2), rest_.size() - 2) + 2;
    } else if (rest_[0] != '\0' && std::isspace(static_cast<unsigned char>(rest_[0])) == 0) {
      return;
    }
    line_ += static_cast<int>(std::ranges::count(rest_.substr(0, length), '\n'));
    rest_.remove_prefix(length);
  }
}

void Lexer::advance() {
  skip_blanks();
  std::size_t length = std::min<std::size_t>(1, rest_.size());
  if (rest_.starts_with('"')) {
    while (length < rest_.size() && rest_[length] != '"') length += rest_[length] == '\\' ? 2 : 1;
    length = std::min(length + 1, rest_.size());
  } else if (!rest_.empty() && (is_word_byte(rest_[0]) || rest_[0] == '.')) {
    while (length < rest_.size()) {
      if (rest_.substr(length).starts_with("::")) {
        length += 2;
      } else if (is_word_byte(rest_[length]) || (rest_[length] == '.' && rest_[0] != '.')) {
        ++length;
      } else {
        break;
      }
    }
  }
  token_ = rest_.substr(0, length);
  rest_.remove_prefix(length);
}

std::string_view Lexer::take() {
  if (at_end()) fail("the text ends too early");
  const std::string_view token = token_;
  advance();
  return token;
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token)) fail("expected '" + std::string(token) + "' but found '" + std::string(token_) + "'");
}

std::uint64_t Lexer::take_integer() {
  const bool negative = accept("-");
  std::string_view digits = token_;
  if (digits.ends_with('U')) digits.remove_suffix(1);
  int base = digits.starts_with('0') ? 8 : 10;
  if (digits.size() > 2 && digits[0] == '0' && std::isalpha(static_cast<unsigned char>(digits[1])) != 0) {
    base = std::tolower(digits[1]) == 'b' ? 2 : 16;
    digits.remove_prefix(2);
  }
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc() || end != digits.data() + digits.size())
    fail("expected a number but found '" + std::string(token_) + "'");
  advance();
  return negative ? -value : value;
}

void Lexer::skip_line() {
  for (const int line = line_; !at_end() && line_ == line;) advance();
}

void Lexer::skip_past(std::string_view token) {
  while (take() != token) {
  }
}

void Lexer::fail(const std::string& problem) const {
  throw ParseError("PTX line " + std::to_string(line_) + ": " + problem);
}

}  // namespace warpstep::ptx
