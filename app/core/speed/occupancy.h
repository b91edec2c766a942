// How many of a launch's warps a multiprocessor can hold at once, and what keeps it from holding more.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/model/gpu_resources.h"

namespace warpstep::speed {

enum class Limiter : std::uint8_t { warps, blocks, registers, shared_memory };
constexpr std::array limiters = {Limiter::warps, Limiter::blocks, Limiter::registers, Limiter::shared_memory};

/// "shared memory"
std::string_view name_of(Limiter limiter);

struct BlockNeeds {
  std::uint32_t threads = 0;
  std::uint32_t registers = 0;  ///< For each thread.
  std::uint64_t shared_bytes = 0;
};

/// All for one multiprocessor.
struct Occupancy {
  BlockNeeds needs;
  std::uint32_t blocks = 0;
  std::uint32_t warps = 0;
  std::uint32_t max_warps = 0;
  Limiter limiter = Limiter::warps;  ///< Of several that allow as few, the first.
  /// The blocks that each limiter would allow by itself. Empty for one that the kernel does not use.
  std::array<std::optional<std::uint32_t>, limiters.size()> allowed;

  double share() const { return static_cast<double>(warps) / max_warps; }
};

/// An occupancy, and the GPU that it is on.
struct Placement {
  Occupancy occupancy;
  GpuResources gpu;
};

/// What limits it and what would raise it, and whether a grid of `blocks` can fill the GPU.
std::string explain(const Occupancy& occupancy, std::uint64_t blocks, const GpuResources& gpu);

}  // namespace warpstep::speed
