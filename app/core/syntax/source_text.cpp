#include "core/syntax/source_text.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/model/value.h"
#include "core/syntax/tokens.h"

namespace warpstep::diagnosis {
namespace {

constexpr int max_statement_lines = 6;
constexpr int max_depth = 16;

std::vector<Token> code_tokens(std::string_view text) {
  std::vector<Token> tokens = Tokenizer().split(text);
  std::erase_if(tokens, [](const Token& token) { return token.kind == TokenKind::comment; });
  return tokens;
}

std::string text_of(std::span<const Token> tokens) {
  return tokens.empty() ? std::string() : std::string(tokens.front().text.begin(), tokens.back().text.end());
}

/// The tokens up to the first comma, semicolon or unmatched closer.
std::span<const Token> first_expression(std::span<const Token> tokens) {
  int depth = 0;
  const auto ends = [&](const Token& token) {
    if (token.text == "(" || token.text == "[" || token.text == "{") ++depth;
    if (token.text == ")" || token.text == "]" || token.text == "}") --depth;
    return depth < 0 || (depth == 0 && (token.text == "," || token.text == ";" || token.spelling() == ">>>"));
  };
  return {tokens.begin(), std::find_if(tokens.begin(), tokens.end(), ends)};
}

std::vector<std::string_view> lines_of(const Sources& sources, int file) {
  return static_cast<std::size_t>(file) < sources.files.size() ? sources.files[file].lines()
                                                               : std::vector<std::string_view>();
}

/// Calls `visit(tokens, at, location)` for each use of `name` from `start` upwards, until it returns true.
void search_upwards(const Sources& sources, SourceLocation start, std::string_view name, const auto& visit) {
  const auto lines = lines_of(sources, start.file);
  for (int line = std::min<int>(start.line, lines.size()); line >= 1; --line) {
    if (lines[line - 1].find(name) == std::string_view::npos) continue;
    const std::vector<Token> tokens = code_tokens(lines[line - 1]);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at].text == name && visit(std::span(tokens), at, SourceLocation{start.file, line})) return;
    }
  }
}

enum class Division : std::uint8_t { rounded, exact };

class Evaluator {
 public:
  using Number = std::optional<std::int64_t>;

  /// With `Division::exact`, a division that leaves a remainder is unknown.
  Evaluator(const Sources& sources, const Step& step, const Written& expression, Division division, int depth = 0)
      : sources_(sources),
        step_(step),
        location_(expression.location),
        tokens_(code_tokens(expression.text)),
        division_(division),
        depth_(depth) {}

  Number run() {
    const Number result = shift();
    return at_ == tokens_.size() ? result : std::nullopt;
  }

 private:
  std::string_view peek(std::size_t ahead = 0) const {
    return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead].text : "";
  }

  /// From an opening bracket to just past its partner.
  std::string group() {
    const auto inside = first_expression(std::span(tokens_).subspan(at_ + 1));
    at_ = std::min(at_ + inside.size() + 2, tokens_.size());
    return text_of(inside);
  }

  Number nested(const Written& expression) const {
    return depth_ < max_depth ? Evaluator(sources_, step_, expression, division_, depth_ + 1).run() : std::nullopt;
  }

  /// As in `block.x`.
  Number with_members(Value value) {
    for (; peek() == "."; at_ += 2) {
      const auto member = std::ranges::find(value.type->members, peek(1), &Member::name);
      if (member == value.type->members.end()) return std::nullopt;
      value = value.member(*member);
    }
    return value.integer();
  }

  Number term() {
    if (at_ == tokens_.size()) return std::nullopt;
    if (peek() == "(") {
      const std::string inside = group();
      const bool is_cast = size_of(Step(), inside).has_value();
      return is_cast ? term() : nested({inside, location_});
    }
    const Token token = tokens_[at_++];
    if (token.text == "sizeof" && peek() == "(") return size_of(step_, group());
    const std::string text(token.text);
    if (token.kind == TokenKind::number) {
      return text.find_first_of(".'") == std::string::npos ? Number(std::strtoll(text.c_str(), nullptr, 0))
                                                           : std::nullopt;
    }
    if (const Region* variable = find_variable(step_, text)) return with_members(Value::of(*variable));
    const auto definition = definition_of(sources_, text, location_);
    return definition ? nested(*definition) : std::nullopt;
  }

  Number combine(Number left, char operation, Number right) const {
    std::int64_t result = 0;
    if (!left || !right) return std::nullopt;
    if (operation == '/')
      return *right > 0 && (division_ == Division::rounded || *left % *right == 0) ? Number(*left / *right)
                                                                                   : std::nullopt;
    const bool overflows = operation == '*'   ? __builtin_mul_overflow(*left, *right, &result)
                           : operation == '+' ? __builtin_add_overflow(*left, *right, &result)
                                              : __builtin_sub_overflow(*left, *right, &result);
    return overflows ? std::nullopt : Number(result);
  }

  Number chain(std::string_view operators, Number (Evaluator::*operand)()) {
    Number result = (this->*operand)();
    while (peek().size() == 1 && operators.find(peek()[0]) != std::string_view::npos) {
      const char operation = tokens_[at_++].text[0];
      result = combine(result, operation, (this->*operand)());
    }
    return result;
  }
  Number product() { return chain("*/", &Evaluator::term); }
  Number sum() { return chain("+-", &Evaluator::product); }

  Number shift() {
    const Number left = sum();
    if (peek() != "<" || peek(1) != "<") return left;
    at_ += 2;
    const Number by = sum();
    return by && *by >= 0 && *by < 63 ? combine(left, '*', std::int64_t{1} << *by) : std::nullopt;
  }

  const Sources& sources_;
  const Step& step_;
  SourceLocation location_;
  std::vector<Token> tokens_;
  Division division_;
  int depth_;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<std::string> call_arguments(const Sources& sources, SourceLocation location, std::string_view function) {
  const auto lines = lines_of(sources, location.file);
  std::vector<std::string> arguments;
  // The line of a call that takes several may be any of them.
  for (int first = location.line;
       first >= 1 && first > location.line - max_statement_lines && first <= std::ssize(lines); --first) {
    if (lines[first - 1].find(function == "<<<" ? "<<" : function) == std::string_view::npos) continue;
    const auto is_name = [&](const Token& token) { return token.spelling() == function; };
    const auto uses = std::ranges::count_if(code_tokens(lines[first - 1]), is_name);
    if (uses == 0 && function == "<<<") continue;
    std::string statement;
    for (const std::string_view line : lines | std::views::drop(first - 1) | std::views::take(max_statement_lines)) {
      statement += text_of(code_tokens(line)) + " ";
    }
    const std::vector<Token> tokens = code_tokens(statement);
    const auto name = std::ranges::find_if(tokens, is_name);
    const std::size_t opener = function == "<<<" ? 0 : 1;
    if (tokens.end() - name < 3 || uses != 1) break;
    for (std::span rest(name + opener, tokens.end()); arguments.empty() || (!rest.empty() && rest[0].text == ",");) {
      const auto argument = first_expression(rest.subspan(1));
      arguments.push_back(text_of(argument));
      rest = rest.subspan(1 + argument.size());
    }
    break;
  }
  return arguments;
}

std::optional<Written> definition_of(const Sources& sources, const std::string& name, SourceLocation location) {
  std::optional<Written> found;
  search_upwards(sources, location, name, [&](std::span<const Token> tokens, std::size_t at, SourceLocation place) {
    const auto rest = tokens.subspan(at + 1);
    const bool is_member = at > 0 && (tokens[at - 1].text == "." || tokens[at - 1].text == "->");
    const bool is_shape = at > 0 && tokens[at - 1].text == "dim3" && !rest.empty() && rest[0].text == "(";
    if (is_shape || (at == 1 && tokens[0].text == "#define")) {
      found = {text_of(rest), place};
    } else if (!rest.empty() && rest[0].text == "=" && !is_member) {
      found = {text_of(first_expression(rest.subspan(1))), place};
    }
    // A parameter, or a variable that is set in some other way.
    return found || (at > 0 && size_of(Step(), tokens[at - 1].text));
  });
  return found;
}

std::string declared_type(const Sources& sources, const std::string& name, SourceLocation location) {
  std::string type;
  search_upwards(sources, location, name, [&](std::span<const Token> tokens, std::size_t at, SourceLocation) {
    if (at > 0 && size_of(Step(), tokens[at - 1].text)) type = tokens[at - 1].text;
    return !type.empty();
  });
  return type;
}

std::vector<std::string> names_in(std::string_view expression) {
  std::vector<std::string> names;
  for (const Token& token : code_tokens(expression)) {
    if (token.kind == TokenKind::word) names.emplace_back(token.text);
  }
  return names;
}

std::vector<Written> with_definitions(const Sources& sources, const Written& expression) {
  std::vector<Written> all = {expression};
  for (std::size_t i = 0; i < all.size() && all.size() < max_depth; ++i) {
    for (const std::string& name : names_in(all[i].text)) {
      const auto definition = definition_of(sources, name, all[i].location);
      const auto is_same = [&](const Written& other) {
        return other.location == definition->location && other.text == definition->text;
      };
      if (definition && std::ranges::none_of(all, is_same)) all.push_back(*definition);
    }
  }
  return all;
}

std::vector<Written> loop_starts_below(const Sources& sources, SourceLocation location) {
  std::vector<Written> starts;
  const auto lines = lines_of(sources, location.file);
  for (int line = std::max(location.line, 1); line <= std::ssize(lines) && !lines[line - 1].starts_with('}'); ++line) {
    const std::vector<Token> tokens = code_tokens(lines[line - 1]);
    const auto assignment =
        std::ranges::find(std::ranges::find(tokens, "for", &Token::text), tokens.end(), "=", &Token::text);
    if (assignment != tokens.end())
      starts.push_back({text_of(first_expression({assignment + 1, tokens.end()})), {location.file, line}});
  }
  return starts;
}

std::optional<Written> valueless_declaration(const Sources& sources, SourceLocation location) {
  std::optional<Written> found;
  for (const std::string& name : names_in(sources.line_text(location))) {
    search_upwards(sources, location, name, [&](std::span<const Token> tokens, std::size_t at, SourceLocation place) {
      const std::string_view before = at > 0 ? tokens[at - 1].text : "";
      const bool starts_with_type =
          tokens.size() > 1 && tokens[0].kind == TokenKind::word && tokens[1].kind == TokenKind::word;
      const bool is_pointer = at == 2 && before == "*" && tokens[0].kind == TokenKind::word;
      const bool follows_type =
          is_pointer || (at > 0 && tokens[at - 1].kind == TokenKind::word && before != "return" && before != "else");
      if (!follows_type && !(starts_with_type && before == "," && text_of(tokens).find('(') == std::string::npos))
        return false;
      const auto declarator = first_expression(tokens.subspan(at));
      const std::size_t end = at + declarator.size();
      const bool is_parameter = std::ranges::count(tokens.first(at), "(", &Token::text) >
                                std::ranges::count(tokens.first(at), ")", &Token::text);
      if (!found && !is_parameter && end < tokens.size() &&
          text_of(declarator).find_first_of("=({") == std::string::npos &&
          text_of(tokens.first(at)).find("__") == std::string::npos) {
        found = {name, place};
      }
      return true;
    });
  }
  return found;
}

const Region* find_variable(const Step& step, std::string_view name) {
  for (const Region& region : step.regions | std::views::reverse) {
    const bool in_scope =
        region.frame < 0 ? region.space != Space::parameter : region.frame + 1 == std::ssize(step.frames);
    if (region.is_variable && in_scope && region.name == name) return &region;
  }
  return nullptr;
}

std::optional<std::uint64_t> size_of(const Step& step, std::string_view operand) {
  static const std::map<std::string, std::uint64_t, std::less<>> sizes = {
      {"char", 1}, {"bool", 1},     {"uint8_t", 1}, {"short", 2},   {"half", 2},
      {"int", 4},  {"unsigned", 4}, {"float", 4},   {"int32_t", 4}, {"uint32_t", 4},
      {"long", 8}, {"double", 8},   {"size_t", 8},  {"int64_t", 8}, {"uint64_t", 8}};
  const std::vector<std::string> names = names_in(operand);
  if (names.empty()) return std::nullopt;
  if (operand.ends_with('*')) return sizeof(Address);
  if (std::ranges::all_of(names, [](const std::string& name) { return sizes.contains(name); }))
    return sizes.at(names.back());
  const Region* variable = find_variable(step, names[0]);
  if (variable == nullptr) return std::nullopt;
  if (operand == names[0]) return variable->type->size;
  const bool is_element = operand == "*" + names[0] || operand == names[0] + "[0]";
  return is_element && variable->type->target != nullptr ? std::optional(variable->type->target->size) : std::nullopt;
}

std::optional<std::int64_t> evaluate(const Sources& sources, const Step& step, const Written& expression) {
  return Evaluator(sources, step, expression, Division::rounded).run();
}

bool divides_exactly(const Sources& sources, const Step& step, const Written& expression) {
  const auto is_exact = [&](std::span<const Token> part) {
    return Evaluator(sources, step, {text_of(part), expression.location}, Division::exact).run().has_value();
  };
  const std::vector<Token> tokens = code_tokens(expression.text);
  if (is_exact(tokens)) return true;
  // The sides of a `dim3`.
  std::span<const Token> rest(std::ranges::find(tokens, "(", &Token::text), tokens.end());
  if (rest.empty()) return false;
  while (rest[0].text != ")") {
    const auto side = first_expression(rest.subspan(1));
    rest = rest.subspan(1 + side.size());
    if (rest.empty() || !is_exact(side)) return false;
  }
  return std::ranges::count(rest, "/", &Token::text) == 0;
}

}  // namespace warpstep::diagnosis
