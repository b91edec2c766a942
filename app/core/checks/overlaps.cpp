#include "core/checks/overlaps.h"

namespace warpstep::checks {

void Overlaps::start_block(simulator::BlockId block) {
  if (block.seat >= seats_.size()) seats_.resize(block.seat + 1);
  seats_[block.seat].clear();
}

void Overlaps::check(const simulator::WarpAccess& access) {
  if (found_) return;
  const simulator::Actor& actor = access.actor;
  const ptx::Variable* array = actor.op.extern_array;
  std::vector<Byte>& bytes = seats_[actor.block.seat];
  bytes.resize(access.buffer.range.size);
  simulator::for_each_lane(actor.lanes, [&](std::uint32_t lane) {
    const std::uint32_t thread = actor.warp * simulator::warp_size + lane;
    for (Byte& byte : std::span(bytes).subspan(access.offsets[lane], access.size)) {
      if (array == nullptr) {
        byte = {};
      } else if (access.kind == AccessKind::write) {
        if (byte.owner != array) byte = {array, byte.owner, actor.site, thread};
      } else if (byte.ousted == array && !found_) {
        found_ = {array->source.name, byte.owner->source.name, byte.owner->source.element,
                  actor.sites.describe(byte.site, actor.block.number, byte.thread),
                  actor.sites.describe(actor.site, actor.block.number, thread)};
      } else if (byte.owner != array) {
        byte = {array};
      }
    }
  });
}

}  // namespace warpstep::checks
