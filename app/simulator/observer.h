// What the simulator tells those who watch a launch.
#pragma once

#include <functional>

#include "simulator/sites.h"

namespace warpstep::simulator {

/// Several blocks may be under way at once. Each has a seat, which a later block takes over when it is done.
struct BlockId {
  std::uint32_t seat = 0;
  std::uint64_t number = 0;
};

/// Some lanes of one warp, at one instruction.
struct Actor {
  const Sites& sites;
  const Op& op;
  Site site;
  BlockId block;
  std::uint32_t warp;
  LaneMask lanes;
};

/// The lanes that one instruction sends into one buffer of global or shared memory.
struct WarpAccess {
  Actor actor;
  const Buffer& buffer;
  const Lanes<std::uint64_t>& offsets;
  std::uint32_t size;
  AccessKind kind;
  bool also_reads = false;  ///< An atomic operation is one write that does.
  LaneMask unchanged = 0;   ///< The lanes that wrote what was there already.
};

/// Where there is a `describe`, it builds the full record, which is too slow to do a million times.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_block_start(BlockId /*block*/) {}
  /// Comes after the access.
  virtual void on_access(const WarpAccess& /*access*/) {}
  virtual void on_barrier(BlockId /*block*/) {}
  /// The lanes have waited for each other. `is_whole` when no other lane of the warp is live.
  virtual void on_warp_sync(const Actor& /*actor*/, bool /*is_whole*/) {}
  virtual void on_fence(const Actor& /*actor*/) {}

  /// One lane's access outside all valid memory.
  virtual void on_stray(Site /*site*/, bool /*fatal*/, const std::function<StrayAccess()>& /*describe*/) {}
  virtual void on_divergence(Site /*site*/, DivergenceKind /*kind*/, const std::function<Divergence()>& /*describe*/) {}
};

}  // namespace warpstep::simulator
