// The marks in Warpstep's prose: `code`, **emphasis**, and a blank line between paragraphs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpstep::text {

struct Span {
  std::string_view text;
  bool is_code = false;
  bool is_bold = false;
};
using Paragraph = std::vector<Span>;

/// No paragraph and no span is empty. A mark that is left open ends with its paragraph.
std::vector<Paragraph> read_markup(std::string_view prose);
/// Without the marks, on one line.
std::string plain(std::string_view prose);

}  // namespace warpstep::text
