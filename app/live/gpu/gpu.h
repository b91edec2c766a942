// CUDA in Warpstep's own process: is there a GPU, and memory on it for snapshots.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "live/protocol/device_store.h"

namespace warpstep::gpu {

struct GpuProbe {
  bool available = false;
  std::string name;     ///< Of device 0.
  std::string problem;  ///< When there is none: why, and what to do.
};

/// Takes some tenths of a second where there is a driver.
GpuProbe probe_gpu();

/// Its memory is freed when the last owner lets go, which must be after the learner's process has ended.
std::shared_ptr<DeviceStore> make_device_store();

/// Copies from a device store to the host.
bool read_device(std::uint64_t pointer, std::span<std::uint8_t> out);

}  // namespace warpstep::gpu
