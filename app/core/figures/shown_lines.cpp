#include "core/figures/shown_lines.h"

#include <algorithm>

#include "core/text/encoding.h"

namespace warpstep::figures {

std::vector<LinePiece> wrap_line(std::string_view text, std::size_t columns) {
  const std::size_t first = text.find_first_not_of(' ');
  if (text.size() <= columns || first == std::string_view::npos) return {{0, text.size()}};
  std::vector<LinePiece> pieces;
  for (std::size_t at = 0; at < text.size(); at = text.find_first_not_of(' ', pieces.back().end)) {
    const std::size_t indent = at == 0 ? 0 : std::min(first + 4, columns / 3);
    const std::string_view room = text::cut(text.substr(at), columns - indent);
    std::size_t end = at + room.size();
    if (end < text.size() && text[end] != ' ') {
      const std::size_t gap = room.find_last_of(" ,([");
      if (gap != std::string_view::npos && gap > columns / 3) end = at + gap + 1;
    }
    pieces.push_back({at, end, indent});
  }
  return pieces;
}

ShownLines::ShownLines(const Sources& sources, int file) {
  if (static_cast<std::size_t>(file) >= sources.files.size()) return;
  std::string shown;
  for (const std::string_view line : sources.files[file].lines())
    shown += (count_++ == 0 ? "" : "\n") + text::for_display(line);
  code_.set_text(std::move(shown));
}

bool ShownLines::ends_in_comma(int line) const {
  std::vector<Token> code = tokens(line);
  std::erase_if(code, [](const Token& token) { return token.kind == TokenKind::comment; });
  return !code.empty() && code.back().text == ",";
}

}  // namespace warpstep::figures
