#include "core/syntax/tokens.h"

#include <algorithm>
#include <cctype>

namespace warpstep {
namespace {

bool is_word_byte(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || byte < 0; }

}  // namespace

Token Tokenizer::take(std::string_view rest) {
  const auto run = [&](TokenKind kind, const auto& belongs) {
    return Token{kind, {rest.begin(), std::find_if_not(rest.begin() + 1, rest.end(), belongs)}};
  };
  if (in_comment_ || rest.starts_with("/*")) {
    const std::size_t end = rest.find("*/", in_comment_ ? 0 : 2);
    in_comment_ = end == std::string_view::npos;
    return {TokenKind::comment, in_comment_ ? rest : rest.substr(0, end + 2)};
  }
  if (rest.starts_with("//")) return {TokenKind::comment, rest};
  if (rest[0] == '"' || rest[0] == '\'') {
    std::size_t end = 1;
    while (end < rest.size() && rest[end] != rest[0]) end += rest[end] == '\\' ? 2 : 1;
    return {TokenKind::text, rest.substr(0, end + 1)};
  }
  if (rest[0] == '#') return run(TokenKind::directive, is_word_byte);
  if (rest[0] >= '0' && rest[0] <= '9') {
    return run(TokenKind::number, [](char byte) { return is_word_byte(byte) || byte == '.' || byte == '\''; });
  }
  if (is_word_byte(rest[0])) return run(TokenKind::word, is_word_byte);
  // Visual Studio spaces a launch's brackets out, and nvcc takes them so.
  if (rest.starts_with("<< <") || rest.starts_with(">> >")) return {TokenKind::symbol, rest.substr(0, 4)};
  for (const std::string_view symbol : {"<<<", ">>>", "->", "::", "==", "!=", "<=", ">=", "&&", "++", "--"}) {
    if (rest.starts_with(symbol)) return {TokenKind::symbol, rest.substr(0, symbol.size())};
  }
  return {TokenKind::symbol, rest.substr(0, 1)};
}

std::vector<Token> Tokenizer::split(std::string_view line) {
  std::vector<Token> tokens;
  for (auto at = line.find_first_not_of(" \t"); at != std::string_view::npos; at = line.find_first_not_of(" \t", at)) {
    tokens.push_back(take(line.substr(at)));
    at += tokens.back().text.size();
  }
  return tokens;
}

}  // namespace warpstep
