#include "simulator/kernel.h"

#include <algorithm>

#include "simulator/decoder.h"

namespace warpstep::simulator {
namespace {

using ptx::OperandKind;
using ptx::StateSpace;

Extent place(Layout& layout, const ptx::Variable& variable, std::uint32_t& size) {
  const auto offset = static_cast<std::uint32_t>(align_up(size, variable.alignment));
  layout.offsets[&variable] = offset;
  size = offset + variable.size;
  return {offset, static_cast<std::uint32_t>(variable.size)};
}

void add_routine(Layout& layout, const ptx::Function& function) {
  if (layout.routines.contains(function.name)) return;
  Routine& routine = layout.kernel.routines.emplace_back(Routine{&function});
  layout.routines[function.name] = &routine;
  layout.kernel.by_address[function_address(*layout.kernel.module, function.name)] = &routine;

  std::vector<Extent> extents;
  for (std::uint32_t i = 0; i < function.variables.size(); ++i) {
    const ptx::Variable& variable = function.variables[i];
    const bool is_kernel_parameter = function.is_kernel && std::ranges::count(function.parameters, i) != 0;
    std::uint32_t& size = is_kernel_parameter                    ? layout.kernel.parameter_size
                          : variable.space == StateSpace::shared ? layout.kernel.static_shared_size
                                                                 : routine.local_size;
    extents.push_back(place(layout, variable, size));
  }
  routine.local_size = align_up(routine.local_size, 16);
  for (const std::uint32_t index : function.parameters) routine.parameters.push_back(extents[index]);
  for (const std::uint32_t index : function.results) routine.results.push_back(extents[index]);
}

/// Adds the function or shared variable that an operand names.
void add_named(Layout& layout, const ptx::Operand& operand) {
  for (const ptx::Operand& item : operand.items) add_named(layout, item);
  if (operand.kind != OperandKind::name) return;
  const ptx::Module& module = *layout.kernel.module;
  const auto function = module.functions.find(operand.name);
  if (function != module.functions.end() && !function->second.is_kernel) add_routine(layout, function->second);
  const auto found = module.variables.find(operand.name);
  if (found == module.variables.end()) return;
  const ptx::Variable& variable = found->second;
  if (variable.space == StateSpace::shared && !variable.is_extern && !layout.offsets.contains(&variable)) {
    place(layout, variable, layout.kernel.static_shared_size);
  }
}

bool calls_through_pointer(const ptx::Instruction& instruction) {
  return instruction.opcode == "call" &&
         std::ranges::count(instruction.operands, OperandKind::reg, &ptx::Operand::kind) != 0;
}

void lay_out(Layout& layout, const ptx::Function& entry) {
  Kernel& kernel = layout.kernel;
  add_routine(layout, entry);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is read.
  for (std::size_t i = 0; i < kernel.routines.size(); ++i) {
    for (const ptx::Instruction& instruction : kernel.routines[i].function->instructions) {
      for (const ptx::Operand& operand : instruction.operands) add_named(layout, operand);
      if (!calls_through_pointer(instruction)) continue;
      for (const auto& [name, function] : kernel.module->functions) {
        if (!function.is_kernel) add_routine(layout, function);
      }
    }
  }
  // All `extern __shared__` arrays are one, after the static ones.
  for (const auto& [name, variable] : kernel.module->variables) {
    if (variable.space != StateSpace::shared || !variable.is_extern) continue;
    kernel.static_shared_size = align_up(kernel.static_shared_size, 16);
    layout.offsets[&variable] = kernel.static_shared_size;
  }
}

void decode_routine(Layout& layout, Routine& routine) {
  std::vector<Slot> registers;
  const auto add_register = [&](bool wide) {
    registers.push_back({routine.register_words, Bank::registers, wide});
    routine.register_words += wide ? 2 * warp_size : warp_size;
  };
  for (const ptx::ScalarType type : routine.function->registers) add_register(type.size > 4);
  add_register(false);

  for (const ptx::Instruction& instruction : routine.function->instructions) {
    Op& op = routine.ops.emplace_back(Op{.source = &instruction});
    Decoder decoder(layout, routine, registers, op);
    try {
      if (instruction.guard) {
        op.guard = decoder.source(*instruction.guard);
        op.guarded = true;
      }
      const auto row = opcode_table().find(instruction.opcode);
      if (row == opcode_table().end()) throw Undecodable();
      row->second(decoder);
    } catch (const Undecodable&) {
      op.control = Control::unsupported;
    }
  }
  static const ptx::Instruction end_of_body{.opcode = "ret"};
  routine.ops.push_back({.control = Control::ret, .source = &end_of_body});
}

}  // namespace

const OpcodeTable& opcode_table() {
  static const OpcodeTable table = [] {
    OpcodeTable rows;
    for (const auto add : {add_arithmetic, add_bitwise, add_comparison, add_control, add_conversion, add_data_movement,
                           add_packed_integers, add_warp_exchange}) {
      add(rows);
    }
    return rows;
  }();
  return table;
}

Kernel decode_kernel(const ptx::Module& module, const ptx::Function& entry, const SymbolAddresses& symbols) {
  Kernel kernel{&module};
  kernel.constants.resize(warp_size);  // A slot that was never bound reads as zero.
  Layout layout{kernel, symbols};
  lay_out(layout, entry);
  for (Routine& routine : kernel.routines) decode_routine(layout, routine);
  return kernel;
}

DeviceAddress function_address(const ptx::Module& module, std::string_view name) {
  const auto found = module.functions.find(name);
  return found == module.functions.end() ? 0 : window::code + std::distance(module.functions.begin(), found);
}

}  // namespace warpstep::simulator
