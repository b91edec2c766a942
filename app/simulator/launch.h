// Runs one launch to its end. This is the simulator's way in.
#pragma once

#include <string>
#include <vector>

#include "simulator/kernel.h"

namespace warpstep::simulator {

struct LaunchRequest {
  Dim3 grid;
  Dim3 block;
  std::uint32_t dynamic_shared_size = 0;
  std::vector<Bytes> arguments;
  MemoryMap* memory = nullptr;
  std::vector<Observer*> observers;
  std::uint64_t budget = UINT64_MAX;  ///< In warp instructions.
};

enum class End : std::uint8_t {
  finished,
  illegal_address,
  misaligned_address,
  assertion,
  trap,
  stack_overflow,
  unsupported,
  over_budget
};

struct Outcome {
  End end = End::finished;
  std::string detail;             ///< What is unsupported, or the assertion's message.
  std::vector<DeviceLine> trace;  ///< Where it ended early.
  std::string printed;
  std::uint64_t warp_instructions = 0;
};

/// Blocks run in order, and a block's warps in turns, so equal inputs always give equal results.
Outcome run_launch(const Kernel& kernel, const LaunchRequest& request);

/// The cudaError_t that hardware reports for this end; 0 when it reports none.
Status status_of(End end);

}  // namespace warpstep::simulator
