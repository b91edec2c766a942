// What a launch runs over, and who watches it.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "model/call.h"
#include "simulator/lanes.h"

namespace warpstep::simulator {

/// An address as a kernel sees it. It is only ever looked up in a MemoryMap, never dereferenced.
using DeviceAddress = Address;

/// One allocation that kernels may use.
struct Buffer {
  RegionId id = 0;
  AddressRange range;
  std::uint8_t* bytes = nullptr;
  std::uint8_t* shadow = nullptr;  ///< A byte of flags for each byte, for the observers. May be null.
};

class MemoryMap {
 public:
  virtual ~MemoryMap() = default;
  /// The buffer that holds `address`, or null. It stays valid for the launch.
  virtual const Buffer* find(DeviceAddress address) = 0;
  /// Whether hardware lets a kernel touch this address without a fault, although no buffer holds it.
  virtual bool tolerates(DeviceAddress address) const = 0;
};

/// The lanes of one warp that one instruction sends into one buffer.
struct WarpAccess {
  const Buffer& buffer;
  const Lanes<DeviceAddress>& addresses;
  LaneMask lanes;
  std::uint32_t size;
  AccessKind kind;
};

class Observer {
 public:
  virtual ~Observer() = default;
  /// An atomic operation is reported as both a write and a read.
  virtual void on_access(const WarpAccess& /*access*/) {}
  /// One lane's access outside all valid memory. `instruction` is the same for each access by one instruction.
  /// `describe` builds the full record, which is too slow to do a million times.
  virtual void on_stray(const void* /*instruction*/, bool /*fatal*/, const std::function<StrayAccess()>& /*describe*/) {
  }
};

}  // namespace warpstep::simulator
