// 9.7.12 Control Flow Instructions, and the barriers and fences of 9.7.13. The scheduler carries them out.
#include "simulator/instructions/lanewise.h"

namespace warpstep::simulator {
namespace {

template <Control control>
void plain(Decoder& decoder) {
  decoder.op.control = control;
}

/// Warps take turns on one memory, so every write is at once visible to all.
void nothing(Decoder& decoder) {
  decoder.op.run = [](Warp&, const Op&, LaneMask) {};
}

void bra(Decoder& decoder) {
  if (decoder.operand(0).kind != ptx::OperandKind::label) throw Undecodable();
  decoder.op.control = Control::branch;
  decoder.op.target = decoder.operand(0).index;
}

void call(Decoder& decoder) {
  decoder.op.control = Control::call;
  decoder.bind_call();
}

/// The variant is popc, and, or.
void reduce_votes(Warp& warp, const Op& op, LaneMask lanes) {
  const Block& block = *warp.block;
  const std::array<U32, 3> results = {block.barrier_votes, block.barrier_votes == block.barrier_arrivals ? 1U : 0U,
                                      block.barrier_votes != 0 ? 1U : 0U};
  write(warp, op.slots[0], each_lane([&](U32) { return results[op.variant]; }), lanes);
}

/// Only barriers for the whole block: one with a thread count is unsupported.
void bar(Decoder& decoder) {
  Op& op = decoder.op;
  const std::size_t operands = decoder.in.operands.size();
  op.control = Control::barrier;
  if (decoder.in.has("warp")) {
    op.control = Control::collective;
    op.slots[0] = decoder.source(decoder.operand(0));
  } else if (decoder.in.has("red") && operands == 3) {
    op.variant = decoder.choice({"popc", "and", "or"});
    op.slots[0] = decoder.destination(decoder.operand(0));
    op.slots[1] = decoder.source(decoder.operand(2));
    op.run = reduce_votes;
  } else if (!decoder.in.has("sync") || operands != 1) {
    throw Undecodable();
  }
}

}  // namespace

void add_control(OpcodeTable& table) {
  table.insert({
      {"bra", bra},
      {"call", call},
      {"ret", plain<Control::ret>},
      {"exit", plain<Control::exit>},
      {"trap", plain<Control::trap>},
      {"bar", bar},
      {"barrier", bar},
      {"membar", nothing},
      {"fence", nothing},
      {"nanosleep", nothing},
      {"prefetch", nothing},
  });
}

}  // namespace warpstep::simulator
