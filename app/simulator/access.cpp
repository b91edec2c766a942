#include "simulator/access.h"

namespace warpstep::simulator {
namespace {

struct Access {
  Warp& warp;
  const Op& op;
  std::uint32_t size;
  AccessKind kind;

  void stray(std::uint32_t lane, StrayKind where, DeviceAddress address, bool fatal) const {
    const auto describe = [&] {
      return StrayAccess{where, kind,  address,       size, warp.block->index, warp.thread_index(lane),
                         1,     fatal, warp.trace(op)};
    };
    for (Observer* observer : warp.block->request.observers) observer->on_stray(&op, fatal, describe);
    if (fatal) warp.end_launch(op, where == StrayKind::misaligned ? End::misaligned_address : End::illegal_address);
  }

  /// Null unless the address is in shared, local or parameter memory.
  std::uint8_t* in_window(std::uint32_t lane, DeviceAddress address) const {
    if (address - window::shared >= window::code - window::shared) return nullptr;
    const std::uint64_t offset = address % window::size;
    const bool is_local = address - offset == window::local;
    std::span<std::uint8_t> space = address < window::local ? warp.block->shared : warp.block->parameters;
    if (is_local) space = {warp.local_at(lane, 0), warp.frame->local_base + warp.frame->routine->local_size};
    if (offset + size > space.size()) {
      stray(lane, address < window::local ? StrayKind::shared : StrayKind::local, offset, true);
    }
    return space.data() + offset;
  }
};

}  // namespace

Lanes<DeviceAddress> generic_addresses(const Warp& warp, const Op& op) {
  auto addresses = read<DeviceAddress>(warp, op.slots[0]);
  const std::uint64_t offset = op.offset + (op.in_frame ? warp.frame->local_base : 0);
  for (DeviceAddress& address : addresses) address += offset;
  if (op.space == ptx::StateSpace::shared || op.space == ptx::StateSpace::local) {
    const DeviceAddress base = op.space == ptx::StateSpace::shared ? window::shared : window::local;
    for (DeviceAddress& address : addresses) address = base + address % window::size;
  } else if (op.space == ptx::StateSpace::param) {
    // A kernel's parameters have generic addresses; a device function's are in its local memory.
    for (DeviceAddress& address : addresses) address += address < window::size ? window::local : 0;
  }
  return addresses;
}

LaneMask resolve(Warp& warp, const Op& op, const Lanes<DeviceAddress>& addresses, LaneMask lanes, std::uint32_t size,
                 AccessKind kind, Pointers& pointers) {
  const Access access{warp, op, size, kind};
  MemoryMap& memory = *warp.block->request.memory;
  const Buffer*& buffer = warp.block->recent_buffer;
  LaneMask in_buffer = 0;
  const auto tell_observers = [&] {
    if (in_buffer == 0) return;
    for (Observer* observer : warp.block->request.observers) {
      observer->on_access({*buffer, addresses, in_buffer, size, kind});
    }
    in_buffer = 0;
  };
  LaneMask resolved = lanes;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    const DeviceAddress address = addresses[lane];
    pointers[lane] = access.in_window(lane, address);
    if (pointers[lane] == nullptr && (buffer == nullptr || !buffer->range.contains(address, size))) {
      tell_observers();
      buffer = memory.find(address);
      if (buffer == nullptr || !buffer->range.contains(address, size)) {
        access.stray(lane, StrayKind::global, address, buffer == nullptr && !memory.tolerates(address));
        resolved &= ~lane_bit(lane);
        return;
      }
    }
    if ((address & (size - 1)) != 0) access.stray(lane, StrayKind::misaligned, address, true);
    if (pointers[lane] != nullptr) return;
    pointers[lane] = buffer->bytes + (address - buffer->range.begin);
    in_buffer |= lane_bit(lane);
  });
  tell_observers();
  return resolved;
}

}  // namespace warpstep::simulator
