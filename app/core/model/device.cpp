#include "core/model/device.h"

#include <algorithm>

namespace warpstep {

std::vector<LimitCheck> check_limits(const LaunchShape& shape, const DeviceInfo& device) {
  // A program can lower that limit as well as raise it.
  const bool is_past_own_limit = shape.shared_allowed != 0 && shape.shared_bytes > shape.shared_allowed;
  std::vector<LimitCheck> checks = {
      {LimitKind::threads_per_block, "threads per block", shape.block.count(), device.max_threads_per_block},
      {LimitKind::block_extent, "block.x", shape.block.x, device.max_block.x},
      {LimitKind::block_extent, "block.y", shape.block.y, device.max_block.y},
      {LimitKind::block_extent, "block.z", shape.block.z, device.max_block.z},
      {LimitKind::grid_extent, "grid.x", shape.grid.x, device.max_grid.x},
      {LimitKind::grid_extent, "grid.y", shape.grid.y, device.max_grid.y},
      {LimitKind::grid_extent, "grid.z", shape.grid.z, device.max_grid.z},
      {LimitKind::shared_memory, "shared bytes per block", shape.shared_bytes,
       is_past_own_limit ? shape.shared_allowed : std::max(device.shared_per_block, shape.shared_allowed)},
  };
  if (shape.launch_bound != 0) {
    checks.push_back({LimitKind::launch_bound, "__launch_bounds__ threads", shape.block.count(), shape.launch_bound});
  }
  return checks;
}

}  // namespace warpstep
