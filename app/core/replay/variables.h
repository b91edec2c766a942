// Follows the source's variables through one warp's run.
//
// Even unoptimised code gives a variable a new register at each assignment, and lanes that took different branches have
// it in different ones. So a value is copied out, lane by lane, whenever the debug information says that it has moved.
#pragma once

#include "core/replay/moment.h"
#include "core/simulator/warp.h"

namespace warpstep::replay {

class Variables {
 public:
  explicit Variables(const Replay& replay) : replay_(replay) {}

  /// Takes the results of the last instruction. It must be called before the warp's frames are read or left.
  void settle();
  /// Call for each instruction of the warp, after `settle`.
  void arrive(const simulator::Path& path);

  struct Scope {
    std::string function;
    std::vector<LaneValues> values;  ///< In the order of their declarations.
  };

  /// At an instruction of a frame. `line` is where that instruction is.
  Scope read(const simulator::Warp& warp, const simulator::Frame& frame, std::uint32_t pc, SourceLocation line) const;

 private:
  struct Move {
    std::uint32_t variable = 0;
    simulator::Slot from;
    bool is_address = false;
  };

  /// For one routine.
  struct Plan {
    std::vector<ptx::SourceVariable> variables;  ///< The learner's.
    std::vector<std::vector<Move>> before;       ///< For each instruction.
    std::vector<std::vector<Move>> after;
  };

  struct Held {
    LaneMask known = 0;
    LaneMask is_address = 0;
    Lanes<std::uint64_t> bits{};
  };

  struct Activation {
    std::shared_ptr<simulator::Frame> frame;
    const Plan* plan = nullptr;
    LaneMask lanes = 0;  ///< Those that made the call.
    std::vector<Held> held;
  };

  const Plan& plan_of(const simulator::Routine& routine);
  Activation& activation_of(const simulator::Path& path);
  static void apply(Activation& activation, const std::vector<Move>& moves, LaneMask lanes);

  const Replay& replay_;
  std::map<const simulator::Routine*, Plan> plans_;
  std::map<const simulator::Frame*, Activation> activations_;
  std::size_t sweep_at_ = 0;
  Activation* last_ = nullptr;
  std::uint32_t last_pc_ = 0;
  LaneMask last_lanes_ = 0;
};

/// nvcc's debug information says nothing when a `bool` takes the result of a comparison, and leaves out a variable that
/// only ever does. This finds those assignments again, from the source.
void add_flags(const Replay& replay, const ptx::Function& function, std::vector<ptx::SourceVariable>& variables);

}  // namespace warpstep::replay
