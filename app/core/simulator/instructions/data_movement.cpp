// mov, cvta and isspacep, from 9.7.9 Data Movement and Conversion Instructions.
#include "core/simulator/instructions/lanewise.h"

namespace warpstep::simulator {
namespace {

using ptx::OperandKind;
using ptx::StateSpace;
/// The variant is the width of a part, in bits.
void pack(Warp& warp, const Op& op, LaneMask lanes) {
  Lanes<U64> whole{};
  for (U32 i = 0; i < op.count; ++i) {
    const auto part = read<U64>(warp, op.slots[1 + i]);
    for (U32 lane = 0; lane < warp_size; ++lane) {
      whole[lane] |= (part[lane] & (~U64{0} >> (64U - op.variant))) << (i * op.variant);
    }
  }
  write(warp, op.slots[0], whole, lanes);
}

void unpack(Warp& warp, const Op& op, LaneMask lanes) {
  const auto whole = read<U64>(warp, op.slots[0]);
  for (U32 i = 0; i < op.count; ++i) {
    write(warp, op.slots[1 + i], each_lane([&](U32 lane) { return whole[lane] >> (i * op.variant); }), lanes);
  }
}

/// Slot 1 gets slot 0 plus the offset.
void add_offset(Warp& warp, const Op& op, LaneMask lanes) {
  auto addresses = read<U64>(warp, op.slots[0]);
  const U64 offset = op.offset + (op.in_frame ? warp.frame->local_base : 0);
  for (U64& address : addresses) address += offset;
  write(warp, op.slots[1], addresses, lanes);
}

/// A clock that ticks once for each warp instruction, so that a loop which waits on it ends.
void read_clock(Warp& warp, const Op& op, LaneMask lanes) {
  write(warp, op.slots[0], each_lane([&](U32) { return warp.grid->outcome.warp_instructions; }), lanes);
}

void mov(Decoder& decoder) {
  Op& op = decoder.op;
  const ptx::Operand& to = decoder.operand(0);
  const ptx::Operand& from = decoder.operand(1);
  if (decoder.type().size > 8 || decoder.in.modifiers.size() != 1) throw Undecodable();
  if (to.kind == OperandKind::list || from.kind == OperandKind::list) {
    const bool packs = from.kind == OperandKind::list;
    op.slots[0] = packs ? decoder.destination(to) : decoder.source(from);
    std::size_t slot = 1;
    for (const ptx::Operand& part : decoder.elements(packs ? from : to)) {
      op.slots[slot++] = packs ? decoder.source(part) : decoder.destination(part);
    }
    op.variant = 8 * decoder.type().size / op.count;
    op.run = packs ? pack : unpack;
  } else if (from.kind == OperandKind::variable) {
    decoder.bind_address(from, 0);
    op.slots[1] = decoder.destination(to);
    op.run = best_copy<add_offset>();
  } else if (from.name == "%clock" || from.name == "%clock64" || from.name == "%globaltimer") {
    op.slots[0] = decoder.destination(to);
    op.run = read_clock;
    op.reads_clock = true;
  } else {
    decoder.bind(1, decoder.type());
    op.run = stands_for<bool>(decoder.type()) ? handler_for<std::identity, bool, bool>(decoder)
             : decoder.type().size == 8       ? handler_for<std::identity, U64, U64>(decoder)
                                              : handler_for<std::identity, U32, U32>(decoder);
  }
}

/// Global, constant and kernel-parameter addresses are generic already.
DeviceAddress window_of(StateSpace space) {
  return space == StateSpace::shared ? window::shared : space == StateSpace::local ? window::local : 0;
}

void cvta(Decoder& decoder) {
  const DeviceAddress base = window_of(decoder.space());
  decoder.bind_address(decoder.operand(1), decoder.in.has("to") ? -base : base);
  decoder.op.slots[1] = decoder.destination(decoder.operand(0));
  decoder.op.run = best_copy<add_offset>();
}

StateSpace space_of(const Kernel& kernel, DeviceAddress address) {
  if (address - window::shared < window::size) return StateSpace::shared;
  if (address - window::local < window::size) return StateSpace::local;
  if (address - window::param < window::size) return StateSpace::param;
  const auto holds = [&](AddressRange range) { return range.contains(address); };
  return std::ranges::any_of(kernel.constant_memory, holds) ? StateSpace::constant : StateSpace::global;
}

/// The window of a kernel's parameters lies within the global one.
void test_space(Warp& warp, const Op& op, LaneMask lanes) {
  const auto addresses = read<U64>(warp, op.slots[1]);
  const auto is_within = [&](U32 lane) {
    const StateSpace space = space_of(warp.grid->kernel, addresses[lane]);
    return space == op.space || (space == StateSpace::param && op.space == StateSpace::global);
  };
  write(warp, op.slots[0], each_lane(is_within), lanes);
}

void isspacep(Decoder& decoder) {
  decoder.bind(1, {});
  decoder.op.space = decoder.space();
  if (decoder.op.space == StateSpace::generic) throw Undecodable();
  decoder.op.run = test_space;
}

}  // namespace

void add_data_movement(OpcodeTable& table) { table.insert({{"mov", mov}, {"cvta", cvta}, {"isspacep", isspacep}}); }

}  // namespace warpstep::simulator
