// The colours of source code.
#pragma once

#include "core/figures/theme.h"
#include "core/syntax/tokens.h"

namespace warpstep::figures {

inline Colour colour_of(const Theme& theme, const Token& token) {
  switch (token.kind) {
    case TokenKind::comment: return theme.comment;
    case TokenKind::number:
    case TokenKind::text: return theme.literal;
    case TokenKind::keyword:
    case TokenKind::directive: return theme.keyword;
    case TokenKind::cuda_word: return theme.cuda_word;
    default: return theme.text;
  }
}

}  // namespace warpstep::figures
