// `extern __shared__` arrays that are used as if each had bytes of its own. `by` writes to the variable of `place`, and
// `other` then reads that of `other_place`.
#include "core/checks/check.h"

namespace warpstep::checks {
namespace {

/// Bytes may be handed from one name to another on purpose, to see them as another type or to use them again. So it
/// takes a store by one name, a store by another that has not read them, and then a load by the first.
class Overlaps : public Check {
  struct Byte {
    const ptx::Variable* owner = nullptr;
    const ptx::Variable* ousted = nullptr;
    simulator::Site site = 0;  ///< Of the store that ousted it.
    std::uint32_t thread = 0;
  };

  void on_block_start(simulator::BlockId block) override {
    if (block.seat >= seats_.size()) seats_.resize(block.seat + 1);
    seats_[block.seat].clear();
  }

  void on_access(const simulator::WarpAccess& access) override {
    if (!found.empty() || access.buffer.storage != Storage::shared || !access.buffer.variable->is_dynamic()) return;
    const simulator::Actor& actor = access.actor;
    const ptx::Variable* array = actor.op.extern_array;
    std::vector<Byte>& bytes = seats_[actor.block.seat];
    bytes.resize(access.buffer.range.size);
    simulator::for_each_lane(actor.lanes, [&](std::uint32_t lane) {
      for (Byte& byte : std::span(bytes).subspan(access.offsets[lane], access.size)) {
        if (array == nullptr) {
          byte = {};
        } else if (access.kind == AccessKind::write) {
          if (byte.owner != array) byte = {array, byte.owner, actor.site, actor.warp * simulator::warp_size + lane};
        } else if (byte.ousted == array && found.empty()) {
          found.push_back({.by = actor.sites.describe(byte.site, actor.block.number, byte.thread),
                           .place = {.variable = byte.owner->source},
                           .other = actor.describe(lane),
                           .other_place = {.variable = array->source}});
        } else if (byte.owner != array) {
          byte = {array};
        }
      }
    });
  }

  std::vector<std::vector<Byte>> seats_;
};

}  // namespace

std::unique_ptr<Check> watch_overlapping_arrays(const simulator::Kernel& kernel) {
  return kernel.has_extern_aliases ? std::make_unique<Overlaps>() : nullptr;
}

}  // namespace warpstep::checks
