#include "core/syntax/evaluate.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/syntax/file.h"

namespace warpstep::syntax {
namespace {

using Number = std::optional<std::int64_t>;

Number apply(std::string_view sign, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if (sign == "+") return __builtin_add_overflow(left, right, &result) ? Number() : result;
  if (sign == "-") return __builtin_sub_overflow(left, right, &result) ? Number() : result;
  if (sign == "*") return __builtin_mul_overflow(left, right, &result) ? Number() : result;
  if (sign == "/" || sign == "%") return right <= 0 ? Number() : sign == "/" ? left / right : left % right;
  if (sign == "<<" || sign == ">>") {
    if (right < 0 || right > 62) return std::nullopt;
    return sign == "<<" ? apply("*", left, std::int64_t{1} << right) : left >> right;
  }
  const std::initializer_list<std::pair<std::string_view, std::int64_t>> others = {{"&", left & right},
                                                                                   {"|", left | right},
                                                                                   {"^", left ^ right},
                                                                                   {"&&", left && right},
                                                                                   {"||", left || right},
                                                                                   {"==", left == right},
                                                                                   {"!=", left != right},
                                                                                   {"<", left < right},
                                                                                   {">", left > right},
                                                                                   {"<=", left <= right},
                                                                                   {">=", left >= right},
                                                                                   {",", right},
                                                                                   {"min", std::min(left, right)},
                                                                                   {"max", std::max(left, right)}};
  const auto found = std::ranges::find(others, sign, [](const auto& other) { return other.first; });
  return found == others.end() ? Number() : found->second;
}

Number integer_of(const Expression& literal) {
  std::string digits(literal.symbol);
  std::erase(digits, '\'');
  const bool is_binary = digits.starts_with("0b");
  return literal.is_real() ? Number() : std::strtoll(digits.c_str() + (is_binary ? 2 : 0), nullptr, is_binary ? 2 : 0);
}

std::optional<std::uint64_t> size_of_type(const std::string& type) {
  static const std::map<std::string, std::uint64_t, std::less<>> sizes = {
      {"char", 1}, {"bool", 1},   {"int8_t", 1}, {"uint8_t", 1},  {"short", 2},   {"int16_t", 2}, {"uint16_t", 2},
      {"half", 2}, {"__half", 2}, {"int", 4},    {"unsigned", 4}, {"float", 4},   {"int32_t", 4}, {"uint32_t", 4},
      {"long", 8}, {"double", 8}, {"size_t", 8}, {"int64_t", 8},  {"uint64_t", 8}};
  if (type.ends_with('*')) return sizeof(Address);
  if (type == "long double") return 16;
  // In `unsigned long int`, the last word says nothing.
  const std::string_view words = std::string_view(type).substr(0, type.size() - (type.ends_with(" int") ? 4 : 0));
  const auto found = sizes.find(words.substr(words.rfind(' ') + 1));
  return found == sizes.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Value> member_of(const std::optional<Value>& object, std::string_view name) {
  if (!object) return std::nullopt;
  const auto found = std::ranges::find(object->type->members, name, &Member::name);
  return found == object->type->members.end() ? std::nullopt : std::optional(object->member(*found));
}

/// As it is written, but with a macro's argument in place of its parameter.
std::string path_of(const Expression& place) {
  if (place.form != Form::member) return place.text();
  const Expression& object = place.operands[0];
  const bool has_arrow = object.is("*", 1) && object.site.offset == place.site.offset;
  return path_of(has_arrow ? object.operands[0] : object) + (has_arrow ? "->" : ".") + std::string(place.symbol);
}

class Evaluator {
 public:
  struct Result {
    Number number;
    std::optional<Value> place;
    std::string unset_name;  ///< Of the first variable in it that was never set.
    std::optional<Value> unset_value;
  };

  /// Without a step it is the preprocessor, to which a name is 0.
  Evaluator(const Sources& sources, const Step* step) : sources_(sources), step_(step) {}

  /// As an operand, so that a pointer counts as passed on.
  Result value_of(const Expression& expression) {
    Result result = locate(expression);
    if (!result.place) return result;
    const Value place = *result.place;
    if (place.type->is_pointer_like())
      uses.push_back(
          {.name = path_of(expression), .value = place, .pointer = follow(*step_, place), .range = expression.range});
    if (place.type->is_number() && place.never_set()) return {place.integer(), {}, expression.text(), place};
    return {place.integer()};
  }

  std::optional<Measure> measure(const Expression& size_of) {
    // A macro's parameter may be a type, and then the operand has the argument's text.
    const Expression& operand = size_of.operands.empty() ? size_of : size_of.operands[0];
    if (const auto bytes = size_of_type(plain_type(sources_, operand.source, size_of.site)))
      return Measure{*bytes, true};
    const bool is_named = operand.form == Form::name || operand.form == Form::member;
    const bool is_element = operand.form == Form::subscript || operand.is("*", 1);
    const auto place = is_named || is_element ? aside(is_named ? operand : operand.operands[0]).place : std::nullopt;
    const Type* type = !place ? nullptr : is_named ? place->type : place->type->target;
    if (type == nullptr) return std::nullopt;
    return Measure{type->size, false, is_named && type->kind == TypeKind::pointer};
  }

  std::vector<PointerUse> uses;

 private:
  Result locate(const Expression& expression) {
    constexpr int max_depth = 200;
    if (--budget_ < 0 || depth_ == max_depth) return {};
    ++depth_;
    Result result = by_form(expression);
    --depth_;
    return result;
  }

  /// For what the line does not itself evaluate, so that no use is noted.
  Result aside(const Expression& expression) {
    const std::size_t count = uses.size();
    Result result = locate(expression);
    uses.resize(count);
    return result;
  }

  Result by_definition(const Expression& expression) {
    constexpr int cost = 16;
    budget_ -= cost;
    const std::vector<Expression> definitions = definitions_of(sources_, expression);
    if (definitions.size() != 1) return {};
    const Result result = aside(definitions[0]);
    return {result.place ? result.place->integer() : result.number};
  }

  Result by_form(const Expression& whole) {
    const std::vector<Expression>& operands = whole.operands;
    switch (whole.form) {
      case Form::number: return {integer_of(whole)};
      case Form::name:
        if (step_ == nullptr) return {whole.symbol.starts_with("__") ? Number() : 0};
        if (const auto place = look_up(whole)) return {{}, place};
        return by_definition(whole);
      case Form::member: return {{}, member_of(locate(operands[0]).place, whole.symbol)};
      case Form::subscript: return dereference(operands[0], &operands[1], whole);
      case Form::cast: return value_of(operands[0]);
      case Form::size_of:
        if (const auto size = measure(whole)) return {size->bytes};
        return {};
      default: break;
    }
    if (whole.is("defined", 0)) {
      const Declaration* found = declaration_of(sources_, whole.source, whole.site);
      // The compiler defines some of the names that are reserved for it.
      return {found == nullptr && whole.source.starts_with("__") ? Number()
                                                                 : found != nullptr && found->entity == Entity::macro};
    }
    if (whole.is("*", 1) && operands[0].is("+"))
      return dereference(operands[0].operands[0], &operands[0].operands[1], whole);
    if (whole.is("*", 1)) return dereference(operands[0], nullptr, whole);
    Result result;
    std::vector<Number> numbers;
    for (const Expression& operand : operands) {
      const Result one = value_of(operand);
      if (!result.unset_value) result = {{}, {}, one.unset_name, one.unset_value};
      numbers.push_back(one.number);
    }
    result.number = combine(whole, numbers);
    if (whole.form == Form::call && !result.number) result.number = by_definition(whole).number;
    return result;
  }

  static Number combine(const Expression& whole, std::span<const Number> numbers) {
    std::string_view sign = whole.symbol;
    if (whole.form == Form::call) numbers = numbers.subspan(1);
    if (whole.is("?", 3)) return numbers[0] ? numbers[*numbers[0] != 0 ? 1 : 2] : Number();
    if (numbers.empty() || !numbers[0] || !numbers.back()) return std::nullopt;
    if (whole.is("-", 1) || whole.is("+", 1)) return apply(sign, 0, *numbers[0]);
    if (whole.is("!", 1)) return *numbers[0] == 0;
    // What an assignment's target held before it is not known.
    return numbers.size() == 2 && whole.form != Form::assignment ? apply(sign, *numbers[0], *numbers[1]) : Number();
  }

  /// The one declared at `declared`, in any frame; or else one among the globals and the innermost frame.
  const Region* find_variable(std::string_view name, const Declaration* declared) const {
    const Region* visible = nullptr;
    const SourceLocation now = step_->frames.empty() ? SourceLocation() : step_->frames.back().location;
    const bool may_be_local =
        declared == nullptr || (declared->entity <= Entity::parameter && declared->range.begin <= now &&
                                now <= SourceLocation{declared->range.begin.file, declared->last_line});
    const bool may_be_global = declared == nullptr || declared->entity == Entity::outer_variable;
    for (const Region& region : step_->regions | std::views::reverse) {
      if (!region.is_variable || region.space == Space::parameter || region.name != name) continue;
      if (declared != nullptr && region.created == declared->range.begin) return &region;
      const bool is_innermost = region.frame + 1 == std::ssize(step_->frames);
      if (visible == nullptr && (region.frame < 0 ? may_be_global : is_innermost && may_be_local)) visible = &region;
    }
    return visible;
  }

  std::optional<Value> look_up(const Expression& name) {
    const Declaration* declared = declaration_of(sources_, name.symbol, name.site);
    const Region* variable = find_variable(name.symbol, declared);
    // A member hides a global.
    if (const Region* self = find_variable("this", nullptr);
        (variable == nullptr || variable->frame < 0) && self != nullptr && self->type->target != nullptr &&
        std::ranges::count(self->type->target->members, name.symbol, &Member::name) != 0) {
      return member_of(element(Value::of(*self), "this", name, {0}), name.symbol);
    }
    if (variable == nullptr) return std::nullopt;
    const Value found = Value::of(*variable);
    return found.type->kind == TypeKind::reference ? element(found, name.text(), name, {0}) : found;
  }

  Result dereference(const Expression& pointer, const Expression* index, const Expression& whole) {
    // As in `*next++`.
    const Expression& base = pointer.form == Form::assignment ? pointer.operands[0] : pointer;
    const std::optional<Value> place = locate(base).place;
    const Result offset = index != nullptr ? value_of(*index) : Result{0};
    return {{}, place ? element(*place, path_of(base), whole, offset) : std::nullopt};
  }

  std::optional<Value> element(const Value& base, std::string name, const Expression& whole, const Result& index) {
    const Type* type = base.type->target;
    if (type == nullptr) return std::nullopt;
    const Pointer pointer =
        base.type->kind == TypeKind::array ? classify(*step_, base.address()) : follow(*step_, base);
    std::optional<Address> address;
    if (index.number) address = pointer.address + static_cast<std::uint64_t>(*index.number) * type->size;
    uses.push_back({std::move(name), whole.text(), base, pointer, address, index.number, index.unset_name,
                    index.unset_value, whole.range});
    if (!address || pointer.target == nullptr || !pointer.target->range.contains(*address)) return std::nullopt;
    return Value{pointer.target, *address - pointer.target->range.begin, type};
  }

  const Sources& sources_;
  const Step* step_;
  int budget_ = 4000;
  int depth_ = 0;
};

}  // namespace

std::optional<std::int64_t> evaluate(const Sources& sources, const Step& step, const Expression& expression) {
  return Evaluator(sources, &step).value_of(expression).number;
}

std::optional<bool> evaluate_condition(const Sources& sources, const Expression& test) {
  const Number value = Evaluator(sources, nullptr).value_of(expanded(sources, test)).number;
  return value ? std::optional(*value != 0) : std::nullopt;
}

std::optional<Measure> measure(const Sources& sources, const Step& step, const Expression& size_of) {
  return Evaluator(sources, &step).measure(size_of);
}

std::vector<PointerUse> pointer_uses(const Sources& sources, const Step& step, SourceLocation location) {
  Evaluator evaluator(sources, &step);
  for (const Statement& statement : statements_at(sources, location)) evaluator.value_of(statement.expression);
  return std::move(evaluator.uses);
}

}  // namespace warpstep::syntax
