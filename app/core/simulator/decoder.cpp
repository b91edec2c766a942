#include "core/simulator/decoder.h"

#include <algorithm>

#include "core/simulator/warp.h"

namespace warpstep::simulator {
namespace {

using ptx::OperandKind;
using ptx::StateSpace;

// 10 Special Registers. Those that differ between warps or blocks, in the order of `Special`.
constexpr std::array<std::string_view, static_cast<std::size_t>(Special::count)> special_names = {
    "%tid.x",           "%tid.y",   "%tid.z",    "%ntid.x",   "%ntid.y",   "%ntid.z", "%ctaid.x",
    "%ctaid.y",         "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z", "%warpid", "%dynamic_smem_size",
    "%total_smem_size", "%smid",    "%nsmid",    "%envreg1",  "%envreg2"};

/// Those that depend on the lane alone.
std::optional<std::uint32_t> lane_special(std::string_view name, std::uint32_t lane) {
  const LaneMask below = lane_bit(lane) - 1;
  if (name == "%laneid") return lane;
  if (name == "WARP_SZ") return warp_size;
  if (name == "%nwarpid") return 64;
  if (name == "%lanemask_eq") return lane_bit(lane);
  if (name == "%lanemask_lt") return below;
  if (name == "%lanemask_le") return below | lane_bit(lane);
  if (name == "%lanemask_gt") return ~(below | lane_bit(lane));
  if (name == "%lanemask_ge") return ~below;
  return std::nullopt;
}

Slot as_result(Slot slot) {
  slot.is_result = true;
  return slot;
}

}  // namespace

const ptx::Variable& reserved_shared() {
  static const ptx::Variable variable{
      .name = "%reserved_smem_offset_1", .space = StateSpace::shared, .size = 288, .alignment = 16};
  return variable;
}

ptx::ScalarType Decoder::type(std::size_t index) const {
  const auto types = in.types();
  if (index >= types.size()) throw Undecodable();
  return types[index];
}

const ptx::Operand& Decoder::operand(std::size_t index) const {
  if (index >= in.operands.size()) throw Undecodable();
  return in.operands[index];
}

std::uint8_t Decoder::choice(std::initializer_list<std::string_view> names) const {
  const auto found = std::ranges::find_if(names, [&](std::string_view name) { return in.has(name); });
  if (found == names.end()) throw Undecodable();
  return found - names.begin();
}

StateSpace Decoder::space() const {
  for (const std::string& modifier : in.modifiers) {
    if (const auto space = ptx::state_space(modifier)) return *space;
  }
  return StateSpace::generic;
}

std::span<const ptx::Operand> Decoder::elements(const ptx::Operand& operand) const {
  const std::span<const ptx::Operand> items =
      operand.kind == OperandKind::list ? std::span(operand.items) : std::span(&operand, 1);
  if (items.size() > 4 || !std::has_single_bit(items.size())) throw Undecodable();
  op.count = items.size();
  return items;
}

Slot Decoder::destination(const ptx::Operand& operand) const {
  if (operand.kind == OperandKind::name && operand.name == "_") return sink();
  if (operand.kind != OperandKind::reg) throw Undecodable();
  return as_result(routine_.registers[operand.index]);
}

Slot Decoder::sink() const { return as_result(routine_.registers.back()); }

Slot Decoder::source(const ptx::Operand& operand, ptx::ScalarType type) {
  if (operand.kind == OperandKind::integer || operand.kind == OperandKind::real) {
    return constant(ptx::literal_bits(operand, type));
  }
  if (operand.kind != OperandKind::reg) return named(operand);
  Slot slot = routine_.registers[operand.index];
  slot.negated = operand.negated;
  return slot;
}

Slot Decoder::named(const ptx::Operand& operand) {
  if (const ptx::Variable* named = variable(operand)) {
    if (named->space == StateSpace::shared) return constant(layout_.offsets.at(named) + operand.value);
    if (is_kernel_parameter(operand)) return constant(window::param + layout_.offsets.at(named) + operand.value);
    const auto symbol = layout_.symbols.find(named->name);
    if (symbol == layout_.symbols.end()) throw Undecodable();
    std::vector<AddressRange>& constants = layout_.kernel.named_constants;
    if (named->space == StateSpace::constant &&
        std::ranges::count(constants, symbol->second, &AddressRange::begin) == 0)
      constants.push_back({symbol->second, named->size});
    return constant(symbol->second + operand.value);
  }
  if (const auto special = std::ranges::find(special_names, operand.name); special != special_names.end()) {
    layout_.kernel.uses_block_index |= operand.name.starts_with("%ctaid");
    layout_.kernel.uses_grid_barrier |= operand.name.starts_with("%envreg");
    layout_.kernel.specials |= 1U << (special - special_names.begin());
    return {static_cast<std::uint32_t>(special - special_names.begin()) * warp_size, Bank::specials};
  }
  if (lane_special(operand.name, 0)) {
    return layout_.constant(
        each_lane([&](std::uint32_t lane) -> std::uint64_t { return lane_special(operand.name, lane).value_or(0); }));
  }
  const DeviceAddress function = function_address(*layout_.kernel.module, operand.name);
  if (function == 0) throw Undecodable();
  return constant(function);
}

Slot Decoder::constant(std::uint64_t bits) {
  return layout_.constant(each_lane([&](std::uint32_t) { return bits; }));
}

Slot Layout::constant(const Lanes<std::uint64_t>& lanes, bool wide) {
  wide |= std::ranges::max(lanes) > UINT32_MAX;
  const auto [entry, is_new] = constants.try_emplace({lanes, wide});
  if (is_new) {
    entry->second = {static_cast<std::uint32_t>(kernel.constants.size()), Bank::constants, wide};
    for (const std::uint64_t bits : lanes) {
      kernel.constants.push_back(bits);
      if (wide) kernel.constants.push_back(bits >> 32U);
    }
  }
  return entry->second;
}

bool Decoder::fit(Slot& slot, std::size_t size) {
  if (slot.bank == Bank::constants && slot.wide != (size == 8)) {
    const std::uint32_t* words = &layout_.kernel.constants[slot.word];
    const auto low_word = [&](std::uint32_t lane) -> std::uint64_t { return words[slot.wide ? 2 * lane : lane]; };
    slot = layout_.constant(each_lane(low_word), size == 8);
  }
  return slot.wide == (size == 8) && !slot.negated;
}

Home Decoder::home_of(std::uint32_t size) const {
  const auto holds = [&](AddressRange range, DeviceAddress address) {
    return size != 0 && address % size == 0 && range.contains(address, size);
  };
  if (op.in_frame) return holds({0, routine_.local_size}, op.offset) ? Home::frame : Home::unknown;
  const Slot base = op.slots[0];
  if (op.space != StateSpace::param || base.bank != Bank::constants || !base.wide) return Home::unknown;
  const DeviceAddress address = lane_of<DeviceAddress>(&layout_.kernel.constants[base.word], 0) + op.offset;
  return holds({window::param, layout_.kernel.parameter_size}, address) ? Home::parameters : Home::unknown;
}

const ptx::Variable* Decoder::variable(const ptx::Operand& operand) const {
  if (operand.kind == OperandKind::variable) return &routine_.function->variables[operand.index];
  if (operand.name == reserved_shared().name) return &reserved_shared();
  const auto& variables = layout_.kernel.module->variables;
  const auto found = operand.kind == OperandKind::name ? variables.find(operand.name) : variables.end();
  return found == variables.end() ? nullptr : &found->second;
}

bool Decoder::is_kernel_parameter(const ptx::Operand& operand) const {
  const ptx::Function& function = *routine_.function;
  return function.is_kernel && operand.kind == OperandKind::variable &&
         std::ranges::count(function.parameters, operand.index) != 0;
}

void Decoder::bind(std::size_t sources, ptx::ScalarType type) {
  if (in.operands.size() != sources + 1) throw Undecodable();
  op.slots[0] = destination(operand(0));
  for (std::size_t i = 1; i <= sources; ++i) op.slots[i] = source(operand(i), type);
}

void Decoder::bind_pair(const ptx::Operand& operand, std::size_t first) {
  const bool is_pair = operand.kind == OperandKind::list && operand.items.size() == 2;
  op.slots[first] = destination(is_pair ? operand.items[0] : operand);
  op.slots[first + 1] = is_pair ? destination(operand.items[1]) : sink();
}

void Decoder::bind_address(const ptx::Operand& base, std::uint64_t offset) {
  const ptx::Variable* named = variable(base);
  op.space = named != nullptr ? named->space : space();
  op.offset = offset;
  op.in_frame = base.kind == OperandKind::variable && !is_kernel_parameter(base) &&
                (op.space == StateSpace::local || op.space == StateSpace::param);
  if (op.in_frame) op.offset += layout_.offsets.at(named) + base.value;
  op.slots[0] = op.in_frame ? constant(0) : source(base);
}

Operands& Decoder::operands() {
  Operands& made = routine_.operands.emplace_back();
  op.operands = &made;
  op.flow = Flow::apart;
  return made;
}

void Decoder::bind_float_modifiers() {
  if (in.has("rz") || in.has("rzi")) op.rounding = Rounding::towards_zero;
  if (in.has("rm") || in.has("rmi")) op.rounding = Rounding::down;
  if (in.has("rp") || in.has("rpi")) op.rounding = Rounding::up;
  op.flush_subnormals = in.has("ftz");
  op.saturate = in.has("sat");
}

std::vector<Extent> Decoder::extents(const ptx::Operand& list) const {
  std::vector<Extent> found;
  for (const ptx::Operand& item : list.items) {
    const ptx::Variable* named = variable(item);
    if (item.kind != OperandKind::variable || named->space != StateSpace::param || is_kernel_parameter(item)) {
      throw Undecodable();
    }
    found.push_back({layout_.offsets.at(named), static_cast<std::uint32_t>(named->size)});
  }
  return found;
}

// call (results), callee, (arguments), prototype; all but the callee are optional.
void Decoder::bind_call() {
  CallSite site;
  std::size_t at = 0;
  if (operand(at).kind == OperandKind::list) site.results = extents(operand(at++));
  const ptx::Operand& callee = operand(at++);
  if (at < in.operands.size()) site.arguments = extents(operand(at));
  if (callee.kind == OperandKind::reg) {
    op.slots[0] = source(callee);
  } else if (const auto found = layout_.routines.find(callee.name); found != layout_.routines.end()) {
    site.callee = found->second;
  } else {
    throw Undecodable();
  }
  op.target = routine_.calls.size();
  routine_.calls.push_back(std::move(site));
}

}  // namespace warpstep::simulator
