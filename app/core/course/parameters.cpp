// Finds and changes the number that a slider sets.
#include <charconv>

#include "core/course/lesson.h"
#include "core/syntax/code.h"

namespace warpstep::course {
namespace {

struct Literal {
  std::size_t offset = 0;
  std::size_t size = 0;
  std::int64_t value = 0;
};

std::optional<Literal> find_literal(std::string_view text, std::string_view name) {
  const Sources sources{.files = {{.text = std::string(text)}}};
  for (const syntax::Expression& given : syntax::values_given_to(sources, name)) {
    const std::string_view digits = given.symbol;
    Literal literal{given.site.offset, digits.size()};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), literal.value);
    if (given.form == syntax::Form::number && error == std::errc() && end == digits.data() + digits.size())
      return literal;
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
