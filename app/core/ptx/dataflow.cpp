// Where a function's values go.
#include "core/ptx/module.h"

#include <algorithm>
#include <set>
#include <span>

namespace warpstep::ptx {
namespace {

void add_registers(const Operand& operand, std::set<std::uint32_t>& registers) {
  if (operand.kind == OperandKind::reg) registers.insert(operand.index);
  for (const Operand& item : operand.items) add_registers(item, registers);
}

bool names_any(const Operand& operand, const std::set<std::uint32_t>& registers) {
  return (operand.kind == OperandKind::reg && registers.contains(operand.index)) ||
         std::ranges::any_of(operand.items, [&](const Operand& item) { return names_any(item, registers); });
}

}  // namespace

bool may_feed(const Function& function, std::size_t load, std::size_t store) {
  if (load > store) return true;
  std::set<std::uint32_t> fed;
  add_registers(function.instructions[load].operands.at(0), fed);
  for (const Instruction& in : std::span(function.instructions).subspan(load + 1, store - load)) {
    const auto is_fed = [&](const Operand& operand) { return names_any(operand, fed); };
    if (in.operands.empty() || std::ranges::none_of(std::span(in.operands).subspan(1), is_fed)) continue;
    // The store itself; or it goes through memory, as into a call.
    if (in.opcode == "st") return true;
    add_registers(in.operands[0], fed);
  }
  return false;
}

}  // namespace warpstep::ptx
