// A source file as the panels draw it.
#pragma once

#include "core/model/source.h"
#include "core/syntax/tokens.h"
#include "core/text/encoding.h"

namespace warpstep::figures {

struct ShownLine {
  std::string text;           ///< With tabs expanded.
  std::vector<Token> tokens;  ///< They point into `text`, so a line must stay where it is.
};

/// None for a file that `sources` lacks.
inline std::vector<ShownLine> shown_lines(const Sources& sources, int file) {
  std::vector<ShownLine> lines;
  if (static_cast<std::size_t>(file) >= sources.files.size()) return lines;
  for (const std::string_view raw : sources.files[file].lines()) lines.emplace_back().text = text::for_display(raw);
  Tokenizer tokenizer;
  for (ShownLine& line : lines) line.tokens = tokenizer.split(line.text);
  return lines;
}

}  // namespace warpstep::figures
