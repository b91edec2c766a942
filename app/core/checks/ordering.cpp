#include "core/checks/ordering.h"

#include <algorithm>

namespace warpstep::checks {
namespace {

using simulator::for_each_lane;
using simulator::has_lane;
using simulator::LaneMask;
using simulator::warp_size;

/// A hash table of atomics would otherwise have an entry for each of its slots.
constexpr std::size_t max_unfenced_signals = 1U << 16U;

std::uint32_t tick(Ordering::BlockState& block) {
  return std::exchange(block.has_stamped, false) ? ++block.clock : block.clock;
}

/// What any of some lanes has seen.
struct Knowledge {
  std::uint32_t known = 0;
  std::uint32_t carried = 0;
  bool saw_unfenced = false;

  void gather(const Ordering::WarpState& warp, LaneMask lanes) {
    for_each_lane(lanes, [&](std::uint32_t lane) {
      known = std::max(known, warp.known[lane]);
      carried = std::max(carried, warp.carried[lane]);
    });
    saw_unfenced |= (warp.saw_unfenced & lanes) != 0;
  }

  void share(Ordering::WarpState& warp, LaneMask lanes) const {
    for_each_lane(lanes, [&](std::uint32_t lane) {
      warp.known[lane] = known;
      warp.carried[lane] = carried;
    });
    if (saw_unfenced) warp.saw_unfenced |= lanes;
  }
};

}  // namespace

void Ordering::start_block(simulator::BlockId block) {
  blocks_.resize(std::max<std::size_t>(blocks_.size(), block.seat + 1));
  blocks_[block.seat] = {.number = block.number, .warps = std::vector<WarpState>(warps_in_block_)};
}

void Ordering::barrier(simulator::BlockId id) {
  BlockState& block = state(id);
  block.barrier = tick(block);
  if (fence_count_ == 0 && signals_.empty()) return;
  Knowledge knowledge;
  for (const WarpState& warp : block.warps) knowledge.gather(warp, simulator::all_lanes);
  for (WarpState& warp : block.warps) knowledge.share(warp, simulator::all_lanes);
}

void Ordering::warp_sync(const simulator::Actor& actor, bool is_whole) {
  BlockState& block = state(actor.block);
  WarpState& warp = block.warps[actor.warp];
  warp.latest = tick(block);
  if (is_whole) {
    warp.whole = warp.latest;
  } else {
    if (!warp.met) warp.met = std::make_unique<decltype(warp.met)::element_type>();
    simulator::Lanes<std::uint32_t> joined{};
    for_each_lane(actor.lanes, [&](std::uint32_t lane) {
      for (std::uint32_t other = 0; other < warp_size; ++other)
        joined[other] = std::max(joined[other], (*warp.met)[lane][other]);
      joined[lane] = warp.latest;
    });
    for_each_lane(actor.lanes, [&](std::uint32_t lane) { (*warp.met)[lane] = joined; });
  }
  if (fence_count_ == 0 && signals_.empty()) return;
  Knowledge knowledge;
  knowledge.gather(warp, actor.lanes);
  knowledge.share(warp, actor.lanes);
}

void Ordering::fence(const simulator::Actor& actor) {
  BlockState& block = state(actor.block);
  WarpState& warp = block.warps[actor.warp];
  BlockFences& fences = fences_[block.number];
  const std::uint32_t number = ++fence_count_;
  fences.by_warp.resize(warps_in_block_);
  fences.by_warp[actor.warp].push_back({number, actor.lanes, tick(block), warp.latest});
  if (actor.op.fence == simulator::Fence::device) fences.device_wide.push_back({number, block.barrier});
  for_each_lane(actor.lanes, [&](std::uint32_t lane) { warp.carried[lane] = number; });
}

void Ordering::exchange(const simulator::WarpAccess& access) {
  const simulator::Actor& actor = access.actor;
  const bool writes = access.kind == AccessKind::write;
  if (fence_count_ == 0 && signals_.empty() && !(writes && actor.op.is_signal)) return;
  WarpState& warp = state(actor.block).warps[actor.warp];
  // Every block's shared memory has the same addresses.
  const Address base =
      access.buffer.range.begin ^ (access.buffer.storage == Storage::shared ? Address{actor.block.seat} << 40U : 0);
  for_each_lane(actor.lanes, [&](std::uint32_t lane) {
    const Address address = base + access.offsets[lane];
    if (const auto signal = signals_.find(address); signal != signals_.end() && (!writes || access.also_reads)) {
      warp.known[lane] = std::max(warp.known[lane], signal->second.fence);
      warp.carried[lane] = std::max(warp.carried[lane], warp.known[lane]);
      if (signal->second.is_unfenced) warp.saw_unfenced |= simulator::lane_bit(lane);
    }
    if (writes && warp.carried[lane] != 0) {
      Signal& signal = signals_[address];
      signal = {std::max(signal.fence, warp.carried[lane])};
    } else if (writes && actor.op.is_signal && signals_.size() < max_unfenced_signals) {
      signals_[address].is_unfenced = true;
    }
  });
}

bool Ordering::is_published(Stamp earlier, bool in_same_block, std::uint32_t known) const {
  const auto fences = fences_.find(earlier.block);
  if (fences == fences_.end()) return false;
  if (!in_same_block) {
    // Only what a device-wide fence of that block came after has left it.
    const std::vector<BlockFence>& wide = fences->second.device_wide;
    const auto after = std::ranges::upper_bound(wide, known, {}, &BlockFence::number);
    if (after == wide.begin()) return false;
    if (earlier.clock < std::prev(after)->barrier) return true;
    known = std::prev(after)->number;
  }
  const std::vector<WarpFence>& own = fences->second.by_warp[earlier.thread / warp_size];
  auto fence = std::ranges::upper_bound(own, earlier.clock, {}, &WarpFence::clock);
  for (; fence != own.end() && fence->number <= known; ++fence) {
    if (has_lane(fence->lanes, earlier.thread % warp_size) || earlier.clock < fence->met) return true;
  }
  return false;
}

bool Ordering::precedes(Stamp earlier, const BlockState& block, std::uint32_t warp, std::uint32_t lane) const {
  const WarpState& own = block.warps[warp];
  const bool in_same_block = earlier.block == block.number;
  if (in_same_block && earlier.clock < block.barrier) return true;
  if (in_same_block && earlier.thread / warp_size == warp &&
      (earlier.clock < own.whole || (own.met && earlier.clock < (*own.met)[lane][earlier.thread % warp_size]))) {
    return true;
  }
  return own.known[lane] != 0 && is_published(earlier, in_same_block, own.known[lane]);
}

}  // namespace warpstep::checks
