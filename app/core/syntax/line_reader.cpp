#include "core/syntax/line_reader.h"

#include <algorithm>
#include <cstdlib>

#include "core/syntax/source_text.h"
#include "core/syntax/tokens.h"

namespace warpstep::diagnosis {
namespace {

constexpr int max_nesting = 32;

struct Number {
  std::optional<std::int64_t> value;
  std::string unset_name;
  std::optional<Value> unset_value;
};

Number combine(Number left, char operation, const Number& right) {
  if (!left.unset_value) left = {left.value, right.unset_name, right.unset_value};
  if (!left.value || !right.value || ((operation == '/' || operation == '%') && *right.value <= 0)) {
    left.value.reset();
    return left;
  }
  const auto a = static_cast<std::uint64_t>(*left.value);
  const auto b = static_cast<std::uint64_t>(*right.value);
  switch (operation) {
    case '+': left.value = a + b; break;
    case '-': left.value = a - b; break;
    case '*': left.value = a * b; break;
    case '/': left.value = *left.value / *right.value; break;
    default: left.value = *left.value % *right.value;
  }
  return left;
}

std::optional<Value> member_of(const std::optional<Value>& object, std::string_view name) {
  if (!object) return std::nullopt;
  const auto found = std::ranges::find(object->type->members, name, &Member::name);
  return found == object->type->members.end() ? std::nullopt : std::optional(object->member(*found));
}

class LineReader {
 public:
  LineReader(const Step& step, std::string_view line) : step_(step), tokens_(Tokenizer().split(line)) {}

  std::vector<PointerUse> read() {
    while (at_ < tokens_.size()) {
      if (starts_chain()) {
        read_chain();
      } else {
        ++at_;
      }
    }
    return std::move(uses_);
  }

 private:
  std::string_view peek(std::size_t ahead = 0) const {
    return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead].text : "";
  }
  bool is_word(std::size_t index) const { return index < tokens_.size() && tokens_[index].kind == TokenKind::word; }
  std::string text_from(std::size_t first) const { return {tokens_[first].text.begin(), tokens_[at_ - 1].text.end()}; }

  bool starts_chain() const {
    const Token before = at_ > 0 ? tokens_[at_ - 1] : Token();
    if (peek() != "*") return is_word(at_) && before.text != "." && before.text != "->";
    const bool multiplies = (before.kind != TokenKind::symbol && before.text != "return") || before.text == "]";
    return !multiplies && is_word(at_ + 1);
  }

  std::optional<Value> look_up(const std::string& name) {
    const Region* variable = find_variable(step_, name);
    // A member hides a global.
    if (const Region* self = find_variable(step_, "this");
        (variable == nullptr || variable->frame < 0) && self != nullptr &&
        std::ranges::count(self->type->target->members, name, &Member::name) != 0) {
      return member_of(dereference(Value::of(*self), "this", name, {0}), name);
    }
    if (variable == nullptr) return std::nullopt;
    const Value found = Value::of(*variable);
    return found.type->kind == TypeKind::reference ? dereference(found, name, name, {0}) : found;
  }

  std::optional<Value> dereference(const std::optional<Value>& base, std::string name, std::string expression,
                                   const Number& index) {
    if (!base || base->type->target == nullptr) return std::nullopt;
    const Pointer pointer =
        base->type->kind == TypeKind::array ? classify(step_, base->address()) : follow(step_, *base);
    const Type& element = *base->type->target;
    std::optional<Address> address;
    if (index.value) address = pointer.address + static_cast<std::uint64_t>(*index.value) * element.size;
    uses_.push_back({std::move(name), std::move(expression), *base, pointer, address, index.value, index.unset_name,
                     index.unset_value});
    if (!address || pointer.target == nullptr || !pointer.target->range.contains(*address)) return std::nullopt;
    return Value{pointer.target, *address - pointer.target->range.begin, &element};
  }

  /// `*name.member[index]->member`
  Number read_chain() {
    const std::size_t star = at_;
    if (peek() == "*") ++at_;
    const std::size_t first = at_++;
    std::optional<Value> place = look_up(text_from(first));
    while (true) {
      const std::string so_far = text_from(first);
      if ((peek() == "." || peek() == "->") && is_word(at_ + 1)) {
        const bool is_arrow = peek() == "->";
        const std::string_view member = peek(1);
        at_ += 2;
        place = member_of(is_arrow ? dereference(place, so_far, text_from(first), {0}) : place, member);
      } else if (peek() == "[") {
        const Number index = read_group("]");
        place = dereference(place, so_far, text_from(first), index);
      } else {
        break;
      }
    }
    if (star != first) place = dereference(place, text_from(first), text_from(star), {0});
    if (!place) return {};
    if (place->type->is_pointer_like()) uses_.push_back({text_from(star), "", *place, follow(step_, *place)});
    if (place->type->is_number() && place->never_set()) return {place->integer(), text_from(star), place};
    return {place->integer()};
  }

  /// From an opening bracket to just past its partner.
  Number read_group(std::string_view closer) {
    ++at_;
    if (++nesting_ > max_nesting) at_ = tokens_.size();
    Number result = peek() == closer ? Number() : read_sum();
    while (at_ < tokens_.size() && peek() != closer) {
      result = combine(result, '+', read_term());
      result.value.reset();
    }
    at_ = std::min(at_ + 1, tokens_.size());
    --nesting_;
    return result;
  }

  Number read_term() {
    if (at_ >= tokens_.size()) return {};
    if (starts_chain()) return read_chain();
    if (peek() == "(") return read_group(")");
    const Token token = tokens_[at_++];
    if (token.text == "-" && is_word(at_)) return combine({0}, '-', read_chain());
    if (token.text == "-" && at_ < tokens_.size() && tokens_[at_].kind == TokenKind::number)
      return combine({0}, '-', read_term());
    return token.kind == TokenKind::number ? Number{std::strtoll(std::string(token.text).c_str(), nullptr, 0)}
                                           : Number();
  }

  Number read_operations(std::string_view operators, Number (LineReader::*operand)()) {
    Number result = (this->*operand)();
    while (peek().size() == 1 && operators.find(peek()[0]) != std::string_view::npos) {
      const char operation = tokens_[at_++].text[0];
      result = combine(result, operation, (this->*operand)());
    }
    return result;
  }
  Number read_product() { return read_operations("*/%", &LineReader::read_term); }
  Number read_sum() { return read_operations("+-", &LineReader::read_product); }

  const Step& step_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  int nesting_ = 0;
  std::vector<PointerUse> uses_;
};

}  // namespace

std::vector<PointerUse> read_pointer_uses(const Step& step, std::string_view line) {
  return LineReader(step, line).read();
}

}  // namespace warpstep::diagnosis
