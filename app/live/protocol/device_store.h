// GPU memory that Warpstep's own process holds, into which the learner's process copies its buffers.
#pragma once

#include <optional>
#include <span>

#include "live/protocol/protocol.h"

namespace warpstep {

/// Snapshots kept here outlive the learner's process and its sticky errors.
class DeviceStore {
 public:
  struct Reservation {
    std::uint64_t pointer = 0;  ///< In Warpstep's process.
    protocol::IpcHandle handle{};
    std::uint64_t offset = 0;  ///< From the start of what `handle` names.
  };

  virtual ~DeviceStore() = default;
  /// Does the slow set-up ahead of the first reservation.
  virtual void warm_up() = 0;
  /// Empty when there is no room, or no IPC.
  virtual std::optional<Reservation> reserve(std::uint64_t bytes) = 0;
  /// For a reservation that holds a buffer of `size` bytes. It puts the mask's bits, if there are any, at
  /// `mask_offset`.
  virtual std::shared_ptr<const DeviceCopy> finish(const Reservation& reservation, std::uint64_t size,
                                                   std::span<const std::uint8_t> mask, std::uint64_t mask_offset) = 0;
};

}  // namespace warpstep
