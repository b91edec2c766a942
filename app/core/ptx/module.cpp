#include "core/ptx/module.h"

#include <algorithm>

namespace warpstep::ptx {

// 5.2.1 Fundamental Types
std::optional<ScalarType> scalar_type(std::string_view name) {
  using enum TypeClass;
  static const std::map<std::string_view, ScalarType> types = {
      {"b8", {bits, 1}},
      {"b16", {bits, 2}},
      {"b32", {bits, 4}},
      {"b64", {bits, 8}},
      {"u8", {unsigned_integer, 1}},
      {"u16", {unsigned_integer, 2}},
      {"u32", {unsigned_integer, 4}},
      {"u64", {unsigned_integer, 8}},
      {"s8", {signed_integer, 1}},
      {"s16", {signed_integer, 2}},
      {"s32", {signed_integer, 4}},
      {"s64", {signed_integer, 8}},
      {"f32", {floating, 4}},
      {"f64", {floating, 8}},
      {"pred", {predicate, 4}},
      {"f16", {other, 2}},
      {"bf16", {other, 2}},
      {"f16x2", {other, 4}},
      {"bf16x2", {other, 4}},
      {"b128", {other, 16}},
      {"texref", {other, 8}},
      {"surfref", {other, 8}},
  };
  const auto found = types.find(name);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

// 5.1 State Spaces
std::optional<StateSpace> state_space(std::string_view name) {
  name = name.substr(0, name.find("::"));
  if (name == "global") return StateSpace::global;
  if (name == "const") return StateSpace::constant;
  if (name == "shared") return StateSpace::shared;
  if (name == "local") return StateSpace::local;
  if (name == "param") return StateSpace::param;
  return std::nullopt;
}

bool Instruction::has(std::string_view modifier) const {
  return std::ranges::find(modifiers, modifier) != modifiers.end();
}

std::vector<ScalarType> Instruction::types() const {
  std::vector<ScalarType> found;
  for (const std::string& modifier : modifiers) {
    if (const auto type = scalar_type(modifier)) found.push_back(*type);
  }
  return found;
}

std::string Instruction::spelling() const {
  std::string text = opcode;
  for (const std::string& modifier : modifiers) text += "." + modifier;
  return text;
}

}  // namespace warpstep::ptx
