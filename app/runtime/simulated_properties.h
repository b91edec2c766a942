// What the simulator answers when a program asks about its device.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "model/device.h"

namespace warpstep::runtime {

/// An H100's launch limits, with the compute capability that nvcc 13 builds for by default.
cudaDeviceProp simulated_properties(Profile profile);

/// Empty for an attribute that is not modelled.
std::optional<int> simulated_attribute(cudaDeviceAttr attribute, Profile profile);

}  // namespace warpstep::runtime
