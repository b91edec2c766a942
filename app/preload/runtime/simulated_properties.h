// What the simulator answers when a program asks about its device.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "core/model/device.h"
#include "core/model/gpu_resources.h"

namespace warpstep::runtime {

/// For a call that takes a kernel and is given another function. The first is an H100's answer, the second the
/// manual's.
constexpr cudaError_t not_a_kernel =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction;

constexpr std::uint32_t simulated_multiprocessors = simulated_gpu.multiprocessors;

/// An H100's, but for its name and the size of its memory.
cudaDeviceProp simulated_properties(Profile profile);

/// Empty for a number that is no attribute.
std::optional<int> simulated_attribute(cudaDeviceAttr attribute, Profile profile);

/// Blocks at once on a multiprocessor. PTX does not say how many registers a kernel needs, so they are no limit.
std::uint64_t simulated_occupancy(std::uint64_t threads, std::uint64_t shared_bytes);

}  // namespace warpstep::runtime
