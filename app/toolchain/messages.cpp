#include "toolchain/messages.h"

#include <algorithm>
#include <charconv>

namespace warpstep::toolchain {
namespace {

/// "a.cu(12)" or "a.cu:12:5", possibly after the name of a tool.
SourceLocation parse_location(std::string_view text, const Sources& sources) {
  if (const auto space = text.rfind(": "); space != std::string_view::npos) text.remove_prefix(space + 2);
  const std::size_t split = text.find_first_of("(:");
  if (split == std::string_view::npos) return {};
  SourceLocation location{sources.find(text.substr(0, split))};
  std::from_chars(text.begin() + split + 1, text.end(), location.line);
  return location.file < 0 ? SourceLocation() : location;
}

}  // namespace

std::vector<CompilerMessage> parse_messages(std::string_view output, const Sources& sources) {
  std::vector<CompilerMessage> messages;
  const SourceFile log{.text = std::string(output)};
  for (const std::string_view line : log.lines()) {
    if (line.starts_with(' ') || line.starts_with("collect2")) continue;
    for (const std::string_view mark : {": error", ": fatal error", ": catastrophic error", ": warning", " error   ",
                                        " fatal   ", ": undefined reference"}) {
      const std::size_t at = line.find(mark);
      if (at == std::string_view::npos) continue;
      const std::size_t colon = mark.ends_with("reference") ? at : line.find(": ", at + 2);
      CompilerMessage message{mark == ": warning" ? Severity::warning : Severity::error,
                              parse_location(line.substr(0, at), sources),
                              std::string(colon == std::string_view::npos ? line : line.substr(colon + 2))};
      const auto same = [&](const CompilerMessage& other) {
        return other.location == message.location && other.text == message.text;
      };
      if (std::ranges::none_of(messages, same)) messages.push_back(std::move(message));
      break;
    }
  }
  return messages;
}

}  // namespace warpstep::toolchain
