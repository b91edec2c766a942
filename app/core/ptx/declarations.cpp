// Literals and variable declarations, which modules and function bodies share.
#include "core/ptx/parts.h"

#include <bit>
#include <cctype>

#include "core/base/read_double.h"

namespace warpstep::ptx {
namespace {

constexpr std::uint64_t max_variable_size = std::uint64_t{1} << 40U;

void parse_initialiser(Lexer& lexer, Variable& variable, ScalarType type) {
  int depth = 0;
  do {
    while (lexer.accept("{")) ++depth;
    std::uint64_t bits = 0;
    if (lexer.at_number() || lexer.peek() == "-") {
      bits = literal_bits(parse_literal(lexer), type);
    }
    // A packed struct holds an address as bytes, each under a mask: 0xFF(generic(a)), 0xFF00(generic(a)), ...
    const bool masked = lexer.accept("(");
    if (lexer.peek() != "," && lexer.peek() != "}" && lexer.peek() != ";") {
      const bool generic = lexer.accept("generic");
      if (generic) lexer.expect("(");
      Relocation relocation{variable.initial.size(), std::string(lexer.take())};
      if (generic) lexer.expect(")");
      if (lexer.accept("+")) relocation.addend = static_cast<std::int64_t>(lexer.take_integer());
      if (!masked || bits == 0xFF) variable.relocations.push_back(relocation);
      bits = 0;
    }
    if (masked) lexer.expect(")");
    for (std::uint32_t i = 0; i < type.size; ++i) variable.initial.push_back(i < 8 ? (bits >> (8 * i)) & 0xFFU : 0);
    while (depth > 0 && lexer.accept("}")) --depth;
  } while (depth > 0 && lexer.accept(","));
  variable.size = std::max<std::uint64_t>(variable.size, variable.initial.size());
}

}  // namespace

Operand parse_literal(Lexer& lexer) {
  const bool negative = lexer.accept("-");
  const std::string_view text = lexer.peek();
  const int letter = text.size() > 2 && text[0] == '0' ? std::tolower(static_cast<unsigned char>(text[1])) : 0;
  Operand literal{.kind = OperandKind::real, .real_size = letter == 'f' ? 4U : 8U};
  if (letter == 'f' || letter == 'd') {
    literal.value = lexer.take_integer();
  } else if (text.find('.') != std::string_view::npos) {
    double number = 0;
    read_double(text.data(), text.data() + text.size(), number);
    literal.value = std::bit_cast<std::uint64_t>(number);
    lexer.take();
  } else {
    const std::uint64_t value = lexer.take_integer();
    return {.kind = OperandKind::integer, .value = negative ? -value : value};
  }
  if (negative) literal.value ^= std::uint64_t{1} << (8 * literal.real_size - 1);
  return literal;
}

std::uint64_t literal_bits(const Operand& literal, ScalarType type) {
  if (type.type_class != TypeClass::floating || literal.real_size == type.size) return literal.value;
  auto number = static_cast<double>(static_cast<std::int64_t>(literal.value));
  if (literal.real_size == 4) number = std::bit_cast<float>(static_cast<std::uint32_t>(literal.value));
  if (literal.real_size == 8) number = std::bit_cast<double>(literal.value);
  return type.size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(number))
                        : std::bit_cast<std::uint64_t>(number);
}

Variable parse_variable(Lexer& lexer, StateSpace space) {
  Variable variable{.space = space, .alignment = 0};
  ScalarType type;
  std::uint64_t count = 1;
  bool describes_target = false;
  while (lexer.peek().starts_with('.')) {
    const std::string_view word = lexer.take().substr(1);
    if (word == "align") {
      const std::uint64_t alignment = lexer.take_integer();
      if (alignment > 65536) lexer.fail("the alignment is too large");
      if (!describes_target) variable.alignment = alignment;
    } else if (word == "attribute") {
      lexer.skip_past(")");
    } else if (word == "ptr") {
      describes_target = true;
    } else if (word == "v2" || word == "v4") {
      count = word == "v2" ? 2 : 4;
    } else if (const auto named = scalar_type(word)) {
      type = *named;
    }
  }
  if (type.size == 0) lexer.fail("a variable has no type");
  variable.name = lexer.take();
  variable.size = type.size * count;
  if (variable.alignment == 0) variable.alignment = variable.size;
  while (lexer.accept("[")) {
    const std::uint64_t length = lexer.at_number() ? lexer.take_integer() : 0;
    if (__builtin_mul_overflow(variable.size, length, &variable.size) || variable.size > max_variable_size) {
      lexer.fail("the array " + variable.name + " is too large");
    }
    lexer.expect("]");
  }
  if (lexer.accept("=")) parse_initialiser(lexer, variable, type);
  return variable;
}

}  // namespace warpstep::ptx
