// The device that a program runs on, and the limits that it sets on a launch.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpstep {

enum class DeviceKind : std::uint8_t { simulator, gpu };

/// What the simulator models. Under `windows`, concurrentManagedAccess is 0, as it also is on GPUs before Pascal.
enum class Profile : std::uint8_t { standard, windows };

struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  /// Saturates, since three 32-bit factors can overflow.
  std::uint64_t count() const {
    std::uint64_t product = 0;
    return __builtin_mul_overflow(std::uint64_t{x} * y, z, &product) ? UINT64_MAX : product;
  }
  bool operator==(const Dim3&) const = default;
};

struct DeviceInfo {
  DeviceKind kind = DeviceKind::simulator;
  std::string name;
  std::uint32_t max_threads_per_block = 0;
  Dim3 max_block;
  Dim3 max_grid;
  std::uint64_t shared_per_block = 0;
  bool concurrent_managed_access = true;
  bool pageable_memory_access = false;

  void serialize(auto& io) {
    io(kind, name, max_threads_per_block, max_block, max_grid, shared_per_block, concurrent_managed_access,
       pageable_memory_access);
  }
};

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  std::uint64_t shared_bytes = 0;    ///< Static and dynamic together.
  std::uint64_t shared_allowed = 0;  ///< The kernel's own raised limit, or 0.
  std::uint32_t launch_bound = 0;    ///< From __launch_bounds__, or 0.
};

enum class LimitKind : std::uint8_t { threads_per_block, block_extent, grid_extent, shared_memory, launch_bound };

struct LimitCheck {
  LimitKind kind = LimitKind::threads_per_block;
  std::string label;  ///< "threads per block", "block.x"
  std::uint64_t asked = 0;
  std::uint64_t most = 0;

  bool is_zero() const { return asked == 0 && kind != LimitKind::shared_memory; }
  bool broken() const { return asked > most || is_zero(); }
};

/// Every limit that applies to the launch, with what it asked for.
std::vector<LimitCheck> check_limits(const LaunchShape& shape, const DeviceInfo& device);

struct GpuProbe {
  bool available = false;
  std::string name;     ///< Of device 0.
  std::string problem;  ///< When there is none: why, and what to do.
};

}  // namespace warpstep
