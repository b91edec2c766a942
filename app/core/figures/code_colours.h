// The colours of source code.
#pragma once

#include <set>

#include "core/figures/theme.h"
#include "core/syntax/tokens.h"

namespace warpstep::figures {

inline Colour colour_of(const Theme& theme, const Token& token) {
  static const std::set<std::string_view> keywords = {
      "auto",     "bool",     "break",   "case",      "catch",    "char",    "class", "const",     "constexpr",
      "continue", "default",  "delete",  "do",        "double",   "else",    "enum",  "explicit",  "extern",
      "false",    "float",    "for",     "if",        "inline",   "int",     "long",  "namespace", "new",
      "nullptr",  "operator", "private", "protected", "public",   "return",  "short", "signed",    "size_t",
      "sizeof",   "static",   "struct",  "switch",    "template", "this",    "throw", "true",      "try",
      "typedef",  "typename", "union",   "unsigned",  "using",    "virtual", "void",  "volatile",  "while"};
  static const std::set<std::string_view> cuda_words = {"threadIdx", "blockIdx", "blockDim", "gridDim",
                                                        "dim3",      "<<<",      ">>>"};
  switch (token.kind) {
    case TokenKind::comment: return theme.comment;
    case TokenKind::number:
    case TokenKind::text: return theme.literal;
    case TokenKind::directive: return theme.keyword;
    default: break;
  }
  if (token.text.starts_with("cuda") || token.text.starts_with("__") || cuda_words.contains(token.spelling()))
    return theme.cuda_word;
  return keywords.contains(token.text) ? theme.keyword : theme.text;
}

}  // namespace warpstep::figures
