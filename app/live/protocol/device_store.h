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
  /// Copies bytes of the host's into a reservation.
  virtual bool write(std::uint64_t pointer, std::span<const std::uint8_t> bytes) = 0;
};

}  // namespace warpstep
