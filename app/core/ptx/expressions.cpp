// 4.6 Constant Expressions, of integers. Only inline PTX has them. All are taken as signed.
#include <algorithm>
#include <array>

#include "core/ptx/parts.h"

namespace warpstep::ptx {
namespace {

using Number = std::int64_t;

constexpr int max_expression_depth = 64;

struct BinaryOperator {
  std::string_view symbol;
  int precedence = 0;
  Number (*apply)(Number left, Number right) = nullptr;
};

std::uint64_t bits_of(Number number) { return number; }

// clang-format off
constexpr std::array<BinaryOperator, 18> binary_operators = {{
    {"*", 10, [](Number a, Number b) -> Number { return bits_of(a) * b; }},
    {"/", 10, [](Number a, Number b) -> Number { return b == 0 || b == -1 ? bits_of(a) * b : a / b; }},
    {"%", 10, [](Number a, Number b) -> Number { return b == 0 ? 0 : bits_of(a) % b; }},
    {"+", 9, [](Number a, Number b) -> Number { return bits_of(a) + b; }},
    {"-", 9, [](Number a, Number b) -> Number { return bits_of(a) - b; }},
    {"<<", 8, [](Number a, Number b) -> Number { return bits_of(a) << bits_of(b) % 64; }},
    {">>", 8, [](Number a, Number b) -> Number { return a >> bits_of(b) % 64; }},
    {"<", 7, [](Number a, Number b) { return Number{a < b}; }},
    {">", 7, [](Number a, Number b) { return Number{a > b}; }},
    {"<=", 7, [](Number a, Number b) { return Number{a <= b}; }},
    {">=", 7, [](Number a, Number b) { return Number{a >= b}; }},
    {"==", 6, [](Number a, Number b) { return Number{a == b}; }},
    {"!=", 6, [](Number a, Number b) { return Number{a != b}; }},
    {"&", 5, [](Number a, Number b) { return a & b; }},
    {"^", 4, [](Number a, Number b) { return a ^ b; }},
    {"|", 3, [](Number a, Number b) { return a | b; }},
    {"&&", 2, [](Number a, Number b) { return Number{a != 0 && b != 0}; }},
    {"||", 1, [](Number a, Number b) { return Number{a != 0 || b != 0}; }},
}};
// clang-format on

Number parse_choice(Lexer& lexer, Number first, int depth);

Number parse_factor(Lexer& lexer, int depth) {
  if (depth > max_expression_depth) lexer.fail("an expression is nested too deeply");
  if (lexer.accept("+")) return parse_factor(lexer, depth + 1);
  if (lexer.accept("-")) return static_cast<Number>(-bits_of(parse_factor(lexer, depth + 1)));
  if (lexer.accept("~")) return ~parse_factor(lexer, depth + 1);
  if (lexer.accept("!")) return Number{parse_factor(lexer, depth + 1) == 0};
  if (lexer.accept("WARP_SZ")) return 32;
  if (!lexer.accept("(")) return static_cast<Number>(lexer.take_integer());
  const Number inner = parse_choice(lexer, parse_factor(lexer, depth + 1), depth + 1);
  lexer.expect(")");
  return inner;
}

/// Null unless the lexer is at one. The lexer has one of two marks as two tokens, which `past` is then past.
const BinaryOperator* operator_at(Lexer& past) {
  const auto named = [](std::string_view symbol) {
    const auto found = std::ranges::find(binary_operators, symbol, &BinaryOperator::symbol);
    return found != binary_operators.end() ? &*found : nullptr;
  };
  const std::string_view first = past.peek();
  if (first.size() != 1 || std::string_view("*/%+-<>=!&^|").find(first) == std::string_view::npos) return nullptr;
  past.take();
  const BinaryOperator* longer = past.at_end() ? nullptr : named(std::string(first) + std::string(past.peek()));
  if (longer != nullptr) past.take();
  return longer != nullptr ? longer : named(first);
}

Number parse_operations(Lexer& lexer, Number left, int least_precedence, int depth) {
  for (;;) {
    Lexer past = lexer;
    const BinaryOperator* found = operator_at(past);
    if (found == nullptr || found->precedence < least_precedence) return left;
    lexer = past;
    left =
        found->apply(left, parse_operations(lexer, parse_factor(lexer, depth + 1), found->precedence + 1, depth + 1));
  }
}

Number parse_choice(Lexer& lexer, Number first, int depth) {
  const Number condition = parse_operations(lexer, first, 0, depth);
  if (!lexer.accept("?")) return condition;
  const Number if_true = parse_choice(lexer, parse_factor(lexer, depth + 1), depth + 1);
  lexer.expect(":");
  const Number if_false = parse_choice(lexer, parse_factor(lexer, depth + 1), depth + 1);
  return condition != 0 ? if_true : if_false;
}

}  // namespace

std::uint64_t parse_expression(Lexer& lexer) { return parse_choice(lexer, parse_factor(lexer, 0), 0); }

}  // namespace warpstep::ptx
