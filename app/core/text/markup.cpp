#include "core/text/markup.h"

#include <algorithm>

namespace warpstep::text {

std::vector<Paragraph> read_markup(std::string_view prose) {
  std::vector<Paragraph> all(1);
  Span span;
  for (std::size_t begin = 0, at = 0; at <= prose.size(); ++at) {
    const std::string_view rest = prose.substr(at);
    const bool ends = rest.empty() || rest.starts_with("\n\n");
    const bool turns_bold = !span.is_code && rest.starts_with("**");
    if (!ends && !turns_bold && rest[0] != '`') continue;
    span.text = prose.substr(begin, at - begin);
    if (!span.text.empty()) all.back().push_back(span);
    if (ends && !all.back().empty()) all.emplace_back();
    span = ends ? Span() : Span{{}, !turns_bold && !span.is_code, span.is_bold != turns_bold};
    at += ends || turns_bold ? 1 : 0;
    begin = at + 1;
  }
  all.pop_back();
  return all;
}

std::string plain(std::string_view prose) {
  std::string text;
  for (const Paragraph& paragraph : read_markup(prose)) {
    if (!text.empty()) text += ' ';
    for (const Span& span : paragraph) text += span.text;
  }
  std::ranges::replace(text, '\n', ' ');
  return text;
}

}  // namespace warpstep::text
