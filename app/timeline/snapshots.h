// Reads versions of variables and buffers out of the stopped program, within a memory budget.
#pragma once

#include <map>

#include "model/device_store.h"
#include "model/step.h"
#include "stepper/stepper.h"

namespace warpstep::timeline {

struct SnapshotLimits {
  std::uint64_t per_buffer = std::uint64_t{64} << 20U;  ///< Holds 4096 × 4096 floats.
  std::uint64_t per_run = std::uint64_t{1} << 30U;      ///< Past this, only a changed buffer's first page is kept.
};

/// Each function returns the version that the region already has when nothing changed, so equal pointers mean equal
/// contents. That version also stands when the memory can no longer be read.
class Snapshots {
 public:
  /// `store` may be null.
  Snapshots(stepper::Stepper& stepper, SnapshotLimits limits, DeviceStore* store)
      : stepper_(stepper), limits_(limits), store_(store) {}

  std::shared_ptr<const Contents> of_host(const Region& region);
  /// With `on_gpu`, the buffer goes device to device into the store, and the host gets only what the diagram needs.
  std::shared_ptr<const Contents> of_cuda(const Region& region, bool on_gpu);

 private:
  std::uint64_t allowance(const Region& region) const;
  /// Splits `bytes` into pages, and charges the new ones to the budget.
  Contents page(const Region& region, const Bytes& bytes);
  bool copy_on_device(const Region& region, std::uint64_t size, Contents& contents);

  stepper::Stepper& stepper_;
  SnapshotLimits limits_;
  DeviceStore* store_;
  std::uint64_t used_ = 0;
  Bytes scratch_;
};

}  // namespace warpstep::timeline
