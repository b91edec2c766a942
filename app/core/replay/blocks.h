// Runs chosen blocks of a launch so that they do what they did, running as few of the others as it can.
#pragma once

#include "core/replay/memory.h"

namespace warpstep::replay {

/// Thrown by an observer or a tracer that has seen enough. It ends a run quietly.
struct Enough {};

/// How the memory that a block starts from came about.
enum class Start : std::uint8_t {
  alone,          ///< No block reads what another writes, so it runs as if it were the first.
  after_earlier,  ///< The blocks before it have run.
  with_all,       ///< Blocks wait for each other, so the whole launch runs.
  guessed,        ///< It runs as if it were the first, since the blocks before it are too many to simulate.
};

/// For one thread. It remembers memory at a few places on the way, so a later question is answered sooner.
class Blocks {
 public:
  explicit Blocks(std::shared_ptr<const Replay> replay);

  const Replay& replay() const { return *replay_; }
  Memory& memory() { return memory_; }
  Start start_of(std::uint64_t block) const;

  /// Runs from `first` up to `end`. The request's watchers may see other blocks too, and must pass over them. False
  /// when the launch ended early, or a watcher had enough.
  bool run(std::uint64_t first, std::uint64_t end, simulator::LaunchRequest request, const std::stop_token& stop);

 private:
  void prepare(std::uint64_t block, const std::stop_token& stop);

  std::shared_ptr<const Replay> replay_;
  Memory memory_;
  std::uint64_t stride_;
  std::map<std::uint64_t, Memory::Checkpoint>
      checkpoints_;  ///< Before each `stride_`th block, and the latest asked for.
};

}  // namespace warpstep::replay
