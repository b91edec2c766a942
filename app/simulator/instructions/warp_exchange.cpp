// shfl.sync, vote.sync, match.any.sync and activemask. Slot 0 is the member mask and slot 1 each lane's contribution,
// which the scheduler has gathered into Warp::exchange by the time that a handler runs.
#include "simulator/instructions/lanewise.h"

namespace warpstep::simulator {
namespace {

enum class Shuffle : U8 { up, down, bfly, idx };

void shuffle(Warp& warp, const Op& op, LaneMask lanes) {
  const auto b = read<U32>(warp, op.slots[4]);
  const auto c = read<U32>(warp, op.slots[5]);
  const auto mode = static_cast<Shuffle>(op.variant);
  Lanes<bool> in_range{};
  const auto values = each_lane([&](U32 lane) {
    const U32 segment = (c[lane] >> 8U) % warp_size;
    const U32 first = lane & segment;
    const auto bound = static_cast<S32>(first | (c[lane] % warp_size & ~segment));
    const U32 delta = b[lane] % warp_size;
    const std::array<U32, 4> sources = {lane - delta, lane + delta, lane ^ delta, first | (delta & ~segment)};
    const auto source = static_cast<S32>(sources[op.variant]);
    in_range[lane] = mode == Shuffle::up ? source >= bound : source <= bound;
    return warp.exchange[in_range[lane] ? source : lane];
  });
  write(warp, op.slots[2], values, lanes);
  write(warp, op.slots[3], in_range, lanes);
}

/// The member lanes whose contribution `accepts`.
LaneMask members_where(const Warp& warp, LaneMask members, const auto& accepts) {
  LaneMask found = 0;
  for_each_lane(members & warp.live, [&](U32 lane) { found |= accepts(warp.exchange[lane]) ? lane_bit(lane) : 0; });
  return found;
}

/// The variant is all, any, uni, ballot.
void vote(Warp& warp, const Op& op, LaneMask lanes) {
  const auto members = read<U32>(warp, op.slots[0]);
  const auto results = each_lane([&](U32 lane) {
    const LaneMask ayes =
        members_where(warp, members[lane], [&](U64 bits) { return (bits != 0) != op.slots[1].negated; });
    const bool all = ayes == (members[lane] & warp.live);
    return std::array<U32, 4>{all ? 1U : 0U, ayes != 0 ? 1U : 0U, all || ayes == 0 ? 1U : 0U, ayes}[op.variant];
  });
  write(warp, op.slots[2], results, lanes);
}

void match_any(Warp& warp, const Op& op, LaneMask lanes) {
  const auto members = read<U32>(warp, op.slots[0]);
  const auto results = each_lane([&](U32 lane) {
    return members_where(warp, members[lane], [&](U64 bits) { return bits == warp.exchange[lane]; });
  });
  write(warp, op.slots[2], results, lanes);
}

void bind_collective(Decoder& decoder, Handler handler) {
  if (!decoder.in.has("sync")) throw Undecodable();
  Op& op = decoder.op;
  decoder.bind_pair(decoder.operand(0), 2);
  op.slots[0] = decoder.source(decoder.in.operands.back());
  op.slots[1] = decoder.source(decoder.operand(1));
  op.control = Control::collective;
  op.run = handler;
}

void shfl_row(Decoder& decoder) {
  bind_collective(decoder, shuffle);
  decoder.op.variant = decoder.choice({"up", "down", "bfly", "idx"});
  decoder.op.slots[4] = decoder.source(decoder.operand(2));
  decoder.op.slots[5] = decoder.source(decoder.operand(3));
}

void vote_row(Decoder& decoder) {
  bind_collective(decoder, vote);
  decoder.op.variant = decoder.choice({"all", "any", "uni", "ballot"});
}

void match_row(Decoder& decoder) {
  if (!decoder.in.has("any")) throw Undecodable();
  bind_collective(decoder, match_any);
}

void activemask_row(Decoder& decoder) {
  decoder.bind(0, {});
  decoder.op.run = [](Warp& warp, const Op& op, LaneMask lanes) {
    write(warp, op.slots[0], each_lane([&](U32) { return lanes; }), lanes);
  };
}

}  // namespace

void add_warp_exchange(OpcodeTable& table) {
  table.insert({{"shfl", shfl_row}, {"vote", vote_row}, {"match", match_row}, {"activemask", activemask_row}});
}

}  // namespace warpstep::simulator
