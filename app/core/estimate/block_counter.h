// Watches one block run, and adds up its work.
#pragma once

#include "core/estimate/loop_skipper.h"
#include "core/estimate/memory_system.h"
#include "core/simulator/launch.h"

namespace warpstep::estimate {

struct BlockWork {
  Work work;
  AtomicQueues queues;
};

enum class LongLoops : std::uint8_t { skip, run };

class BlockCounter : private simulator::Observer, private simulator::Tracer {
 public:
  BlockCounter(const GpuFigures& gpu, MachineCode& code, Neighbourhood neighbourhood, std::uint32_t registers,
               LongLoops long_loops);

  /// The request must run one block at a time.
  void watch(simulator::LaunchRequest& request);
  /// Of the block that ran last, also if it did not end.
  BlockWork take();
  /// The instructions that have really run, in all blocks.
  std::uint64_t executed() const { return executed_; }
  /// The same, with as many more as would have taken the time that counting their requests did.
  std::uint64_t cost() const { return executed_ + memory_.lines_touched(); }

 private:
  struct WarpState {
    WarpClock clock;
    LoopSkipper skipper;
  };
  /// How often an operation ran, and with how many lanes in all.
  struct Runs {
    double warps = 0;
    double lanes = 0;
  };

  void on_block_start(simulator::BlockId block) override;
  void before(simulator::Warp& warp, const simulator::Path& path, const simulator::Op& op) override;
  void on_access(const simulator::WarpAccess& access) override;
  void on_barrier(simulator::BlockId block) override;
  Cycles latest() const;

  const GpuFigures& gpu_;
  MachineCode& code_;
  MemorySystem memory_;
  std::uint32_t registers_;
  LongLoops long_loops_;
  BlockWork block_;
  std::vector<WarpState> warps_;
  std::map<const MachineRoutine*, std::vector<Runs>> runs_;
  /// Those of `runs_` as they first ran, so that sums do not depend on where they lie in memory.
  std::vector<const MachineRoutine*> routines_;
  std::uint64_t executed_ = 0;

  /// These are of the running instruction.
  const simulator::Routine* routine_ = nullptr;
  const MachineRoutine* machine_ = nullptr;
  Runs* routine_runs_ = nullptr;
  const simulator::Op* op_ = nullptr;
};

}  // namespace warpstep::estimate
