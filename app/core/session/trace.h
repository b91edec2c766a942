// What a run did, and what was found in it.
#pragma once

#include "core/model/finding.h"
#include "core/model/step.h"

namespace warpstep::session {

/// All that is known of a run. A copy is independent of the run, and keeps alive what its steps point to.
struct Trace {
  Steps steps;  ///< As a run goes on, an old step may give way to a copy that keeps less of its large buffers.
  std::vector<Finding> findings;
  std::optional<DeviceInfo> device;  ///< Empty until the program's first CUDA call.
  std::shared_ptr<const TypeStore> types;
  bool is_overtime = false;  ///< It was stopped because its time was up.

  DeviceKind device_kind() const { return device ? device->kind : DeviceKind::simulator; }
  bool is_finished() const { return !steps.empty() && steps.back()->is_last(); }
};

}  // namespace warpstep::session
