#include "core/syntax/lookalikes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/syntax/tokens.h"
#include "core/text/encoding.h"

namespace warpstep::syntax {
namespace {

struct Kind {
  char32_t first;
  char32_t last;
  const char* name;
  const char* meant;  ///< Empty when it should not be there at all.
};

constexpr std::array<Kind, 35> kinds = {{
    {0x01, 0x08, "a control character", ""},
    {0x0E, 0x1F, "a control character", ""},
    {0xA0, 0xA0, "a no-break space", " "},
    {0xAB, 0xAB, "an angle quote", "<<"},
    {0xAD, 0xAD, "a soft hyphen", ""},
    {0xB4, 0xB4, "an accent", "'"},
    {0xBB, 0xBB, "an angle quote", ">>"},
    {0xD7, 0xD7, "a multiplication sign", "*"},
    {0x37E, 0x37E, "a Greek question mark", ";"},
    {0x2000, 0x200A, "a typesetter's space", " "},
    {0x200B, 0x200F, "an invisible character", ""},
    {0x2010, 0x2015, "a dash", "-"},
    {0x2018, 0x201B, "a curly quote", "'"},
    {0x201C, 0x201F, "a curly quote", "\""},
    {0x2022, 0x2022, "a bullet", ""},
    {0x2026, 0x2026, "an ellipsis", ""},
    {0x2028, 0x202E, "an invisible character", ""},
    {0x202F, 0x202F, "a no-break space", " "},
    {0x2060, 0x2069, "an invisible character", ""},
    {0x2192, 0x2192, "an arrow", "->"},
    {0x2212, 0x2212, "a minus sign", "-"},
    {0x2217, 0x2217, "a mathematical asterisk", "*"},
    {0x2260, 0x2260, "a not-equal sign", "!="},
    {0x2264, 0x2264, "a less-or-equal sign", "<="},
    {0x2265, 0x2265, "a greater-or-equal sign", ">="},
    {0x3000, 0x3000, "a full-width space", " "},
    {0xE000, 0xF8FF, "a symbol from a slide's font", ""},
    {0xFB00, 0xFB00, "a ligature", "ff"},
    {0xFB01, 0xFB01, "a ligature", "fi"},
    {0xFB02, 0xFB02, "a ligature", "fl"},
    {0xFB03, 0xFB03, "a ligature", "ffi"},
    {0xFB04, 0xFB04, "a ligature", "ffl"},
    {0xFEFF, 0xFEFF, "a byte order mark", ""},
    {0xFF01, 0xFF5E, "a full-width character", nullptr},
    {0xFFFD, 0xFFFD, "a byte that is not UTF-8", ""},
}};

Lookalike describe(const Kind& kind, const std::string& character, std::size_t column) {
  constexpr char32_t full_width_distance = 0xFEE0;
  const char32_t code = text::code_point(character).value_or(0);
  const std::string meant = kind.meant != nullptr ? kind.meant : std::string(1, code - full_width_distance);
  const bool is_visible = meant != " " && (!meant.empty() || code == U'•' || code == U'…');
  return {.problem = fmt::format("column {} has {}{} (U+{:04X})", column, kind.name, is_visible ? ", " + character : "",
                                 static_cast<std::uint32_t>(code)),
          .fix = (meant.empty()  ? "Delete it."
                  : meant == " " ? "Type an ordinary space in its place."
                                 : fmt::format("Type `{}` in its place.", meant)) +
                 " Such characters come with text that is copied from slides, PDFs and web pages."};
}

}  // namespace

std::optional<Lookalike> find_lookalike(std::string_view line, std::size_t from) {
  for (std::size_t at = 0, column = 1, size = 0; at < line.size(); at += size, ++column) {
    size = text::character_size(line.substr(at));
    if (at < from || (line[at] >= ' ' && line[at] <= '~')) continue;
    const std::string character = text::as_utf8(line.substr(at, size));
    const char32_t code = text::code_point(character).value_or(0);
    const auto kind = std::ranges::find_if(kinds, [&](const Kind& k) { return k.first <= code && code <= k.last; });
    if (kind != kinds.end()) return describe(*kind, character, column);
  }
  return std::nullopt;
}

std::vector<Lookalike> lookalikes_in_code(const std::vector<std::string_view>& lines) {
  std::vector<Lookalike> found;
  std::string text;
  for (const std::string_view line : lines) (text += line) += '\n';
  const Highlighter code(std::move(text));
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (!find_lookalike(lines[i])) continue;
    for (const Token& token : code.line(i)) {
      // A string that opens with a plain quote may close with a curly one.
      const bool is_closed = token.text.size() > 1 && token.text.back() == token.text[0];
      if (token.kind == TokenKind::comment || (token.kind == TokenKind::text && is_closed)) continue;
      if (!find_lookalike(token.text)) continue;
      found.push_back(
          find_lookalike(code.line_text(i), token.text.data() - code.line_text(i).data()).value_or(Lookalike()));
      found.back().line = static_cast<int>(i) + 1;
      break;
    }
  }
  return found;
}

}  // namespace warpstep::syntax
