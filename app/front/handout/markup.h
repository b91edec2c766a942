// HTML that is built so that text stays text: whatever is not already Html is escaped on its way in.
#pragma once

#include <fmt/format.h>

#include <string>

#include "core/course/diff.h"
#include "core/model/address.h"

namespace warpstep::cli {

struct Html {
  std::string source;

  bool empty() const { return source.empty(); }
  void operator+=(const Html& more) { source += more.source; }
};

/// Fit for an element's content or a quoted attribute.
std::string escaped(std::string_view text);
inline const std::string& escaped(const Html& markup) { return markup.source; }
inline std::string escaped(std::integral auto number) { return std::to_string(number); }
inline std::string escaped(std::floating_point auto number) { return fmt::format("{:.5g}", number); }

/// Each `{}` in the pattern takes an argument.
template <class... Arguments>
Html html(fmt::format_string<decltype(escaped(std::declval<Arguments>()))...> pattern, const Arguments&... arguments) {
  return {fmt::format(pattern, escaped(arguments)...)};
}

/// With `code` and **emphasis**, as in the window.
Html phrase(std::string_view text);
/// The same, and a blank line starts a paragraph.
Html paragraphs(std::string_view text);

/// In syntax colours, with its changed words marked.
Html code_line(const course::CodeLine& line);
/// A whole file, with line numbers.
Html listing(std::string_view name, std::string_view text);

/// The style sheet's variables, from the window's light theme.
Html colour_variables();
/// The class that gives an element a memory space's colour.
const char* class_of(Space space);

}  // namespace warpstep::cli
