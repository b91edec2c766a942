// A program built again without -G, and the occupancy that its kernels would have.
#pragma once

#include "core/model/call.h"
#include "core/model/traffic.h"
#include "core/speed/occupancy.h"
#include "live/toolchain/compiler.h"

namespace warpstep::local {

/// Throws UserError for a GPU that the toolkit does not know.
speed::Occupancy occupancy_of(const speed::BlockNeeds& needs, const GpuResources& gpu);

/// A program built again without -G, for the device that it ran on.
struct OptimisedBuild {
  DeviceKind device = DeviceKind::simulator;
  GpuResources gpu;
  toolchain::OptimisedProgram optimised;
};

/// Throws UserError when it does not compile, or when its files are no longer as in `sources`.
OptimisedBuild build_optimised(const BuildRequest& request, const Sources& sources, DeviceKind device,
                               const toolchain::Installation& installation, const std::stop_token& stop = {});

/// `traffic`, which may be null, tells overloaded kernels apart. Throws UserError.
speed::Occupancy occupancy_of(const Launch& launch, const Traffic* traffic, const OptimisedBuild& build);

/// Whether `symbol`, from any build, may be the kernel of `launch`.
bool names_kernel(const std::string& symbol, const Launch& launch);
/// Whether two symbols, from different builds, are of one kernel.
bool is_same_kernel(const std::string& symbol, const std::string& other);

}  // namespace warpstep::local
