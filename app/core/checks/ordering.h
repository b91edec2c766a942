// Whether one thread's earlier access happens before what another thread does now (8.9 Causality Order).
//
// Each block has a clock, which ticks when any of its threads synchronise, and an access is stamped with it. Barriers
// and warp operations then order by a comparison of stamps. Fences are numbered as they are made; an atomic or volatile
// write hands on the latest number that its thread carries, and a thread that reads it knows of all fences up to that
// number. One number stands in for a vector clock, so unrelated locks can hide a race, but none is ever invented.
#pragma once

#include <memory>
#include <unordered_map>

#include "core/simulator/observer.h"

namespace warpstep::checks {

/// A thread at a moment of its block's clock.
struct Stamp {
  std::uint64_t block = 0;
  std::uint32_t thread = 0;
  std::uint32_t clock = 0;
};

class Ordering {
 public:
  /// One warp's view: all that it did, and all that was done before `barrier` in its block, is behind it.
  struct WarpState {
    std::uint32_t whole = 0;   ///< The clock after the last meeting of the whole warp.
    std::uint32_t latest = 0;  ///< The same for any meeting of its lanes.
    /// For each lane, when it last met each other lane. Made at the first meeting of only some lanes.
    std::unique_ptr<simulator::Lanes<simulator::Lanes<std::uint32_t>>> met;
    simulator::Lanes<std::uint32_t> known{};
    simulator::Lanes<std::uint32_t> carried{};  ///< What it knows, and its own fences.
    simulator::LaneMask saw_unfenced = 0;       ///< It read a flag that was set without a fence.
  };

  struct BlockState {
    std::uint64_t number = 0;
    std::uint32_t clock = 0;
    std::uint32_t barrier = 0;
    bool has_stamped = false;  ///< Since the clock last ticked.
    std::vector<WarpState> warps;
  };

  explicit Ordering(std::uint32_t warps_in_block) : warps_in_block_(warps_in_block) {}

  void start_block(simulator::BlockId block);
  void barrier(simulator::BlockId id);
  void warp_sync(const simulator::Actor& actor, bool is_whole);
  void fence(const simulator::Actor& actor);
  /// For an access that is not plain.
  void exchange(const simulator::WarpAccess& access);

  BlockState& state(simulator::BlockId block) { return blocks_[block.seat]; }
  /// For a stamp of another thread than the lane's own.
  bool precedes(Stamp earlier, const BlockState& block, std::uint32_t warp, std::uint32_t lane) const;

 private:
  struct WarpFence {
    std::uint32_t number;
    simulator::LaneMask lanes;
    std::uint32_t clock;
    std::uint32_t met;  ///< Before this, it covers the warp's other lanes too.
  };

  struct BlockFence {
    std::uint32_t number;
    std::uint32_t barrier;
  };

  struct BlockFences {
    std::vector<BlockFence> device_wide;
    std::vector<std::vector<WarpFence>> by_warp;
  };

  struct Signal {
    std::uint32_t fence = 0;
    bool is_unfenced = false;
  };

  bool is_published(Stamp earlier, bool in_same_block, std::uint32_t known) const;

  std::uint32_t warps_in_block_;
  std::vector<BlockState> blocks_;
  std::uint32_t fence_count_ = 0;
  std::unordered_map<std::uint64_t, BlockFences> fences_;
  std::unordered_map<Address, Signal> signals_;
};

}  // namespace warpstep::checks
