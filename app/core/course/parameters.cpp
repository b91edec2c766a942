#include "core/course/parameters.h"

#include <cctype>
#include <charconv>

namespace warpstep::course {
namespace {

struct Literal {
  std::size_t offset = 0;
  std::size_t size = 0;
  std::int64_t value = 0;
};

bool is_word_part(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_'; }

std::optional<Literal> find_literal(std::string_view text, std::string_view name) {
  const auto skip_blanks = [&](std::size_t from) { return std::min(text.find_first_not_of(" \t", from), text.size()); };
  for (std::size_t at = text.find(name); at != std::string_view::npos && !name.empty(); at = text.find(name, at + 1)) {
    const std::size_t line = text.rfind('\n', at) + 1;
    const std::string_view before = text.substr(line, at - line);
    if ((at > 0 && is_word_part(text[at - 1])) || before.find("//") != std::string_view::npos) continue;
    std::size_t number = skip_blanks(at + name.size());
    const bool is_macro = text.substr(skip_blanks(line)).starts_with("#define") && number > at + name.size();
    if (!is_macro && !text.substr(number).starts_with('=')) continue;
    if (!is_macro) number = skip_blanks(number + 1);
    Literal literal{number};
    const auto [end, error] = std::from_chars(text.data() + number, text.data() + text.size(), literal.value);
    literal.size = end - text.data() - number;
    // In `n = 64 * 2` or `n = 1.5`, the digits are not the value.
    const std::string_view rest = text.substr(skip_blanks(number + literal.size));
    if (error == std::errc() && (rest.find_first_of(";,\r\n") == 0 || rest.starts_with("//"))) return literal;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::int64_t> parameter_value(std::string_view text, std::string_view name) {
  const std::optional<Literal> literal = find_literal(text, name);
  return literal ? std::optional(literal->value) : std::nullopt;
}

std::string with_parameter(std::string text, std::string_view name, std::int64_t value) {
  if (const auto literal = find_literal(text, name))
    text.replace(literal->offset, literal->size, std::to_string(value));
  return text;
}

}  // namespace warpstep::course
