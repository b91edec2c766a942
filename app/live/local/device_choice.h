// Which device a run uses.
#pragma once

#include <future>

#include "live/gpu/gpu.h"
#include "live/os/installation.h"
#include "live/recorder/recorder.h"

namespace warpstep::local {

enum class DeviceRequest : std::uint8_t { automatic, gpu, simulator };

/// Looks for a GPU once, in the background.
class DeviceChoice {
 public:
  explicit DeviceChoice(DeviceRequest request);

  /// Throws UserError when a GPU was asked for and there is none.
  void require_device() const;
  /// Waits for the search to end. The Windows profile exists only on the simulator.
  DeviceKind kind(Profile profile) const;
  /// Null while the search goes on.
  const GpuProbe* probe() const;

  recorder::RecordOptions record_options(const toolchain::Installation& installation, Profile profile) const;

 private:
  DeviceRequest request_;
  std::shared_future<GpuProbe> probe_;
};

}  // namespace warpstep::local
