// Divides the run of one block into the steps of one of its warps, as stepping.h defines them.
#pragma once

#include "core/replay/lines.h"
#include "core/replay/stepping.h"
#include "core/simulator/block.h"

namespace warpstep::replay {

class StepFinder : public simulator::Tracer, public simulator::Observer {
 public:
  StepFinder(const Replay& replay, std::uint64_t block, std::uint32_t warp)
      : lines_(replay), block_(block), warp_(warp) {}

  void before(simulator::Warp& warp, const simulator::Path& path, const simulator::Op& op) override;
  void after_turn(simulator::Warp& warp) override;
  void on_end(const simulator::Warp& warp) override;
  void on_access(const simulator::WarpAccess& access) override;

 protected:
  /// What the followed warp is running, or ran last.
  struct Stretch {
    SourceLocation line;
    LaneMask lanes = 0;
    std::shared_ptr<simulator::Frame> frame;  ///< The one that the line is in.
    std::uint32_t pc = 0;
    std::vector<std::uint32_t> targets_run;  ///< Where jumps within this step have led.
  };

  /// A step is complete. `running` is the followed warp's path, when that is not among its own. It may throw Enough.
  virtual void on_step(MomentKind kind, const simulator::Warp& actor, const simulator::Path* running) = 0;
  /// The followed warp is about to run the first instruction of a step.
  virtual void on_stretch(const simulator::Warp& /*warp*/) {}

  bool is_followed(const simulator::Warp& warp) const { return warp.block->id.number == block_ && warp.index == warp_; }
  bool is_followed(const simulator::Actor& actor) const { return actor.block.number == block_ && actor.warp == warp_; }

  Lines lines_;
  std::uint64_t block_;
  std::uint32_t warp_;
  std::uint64_t steps_ = 0;  ///< That are complete.
  std::uint64_t lines_run_ = 0;
  std::uint64_t accesses_ = 0;
  Stretch stretch_;
  bool follows_barrier_ = false;        ///< The stretch is the first after one.
  Lanes<SourceLocation> last_lines_{};  ///< For each warp of the block.
  LaneMask started_ = 0;

 private:
  void complete(MomentKind kind, const simulator::Warp& actor, const simulator::Path* running = nullptr);
  bool continues(const Lines::CodePlace& place, const simulator::Path& path);

  bool is_open_ = false;
  bool has_waited_ = false;
  bool other_has_run_ = false;
  bool has_jumped_ = false;
};

}  // namespace warpstep::replay
