#include "runtime/launch_memory.h"

#include <cstring>

#include "checks/footprint.h"
#include "runtime/gpu.h"
#include "simulator/kernel.h"

namespace warpstep::runtime {
namespace {

constexpr std::uint64_t max_replay_bytes = 256U << 20U;

}  // namespace

LaunchMemory::LaunchMemory(Allocations& allocations, DeviceKind device, Bytes& statics)
    : allocations_(allocations),
      device_(device),
      statics_{0, {simulator::window::statics, statics.size()}, statics.data()} {}

const simulator::Buffer* LaunchMemory::find(simulator::DeviceAddress address) {
  if (statics_.range.contains(address)) return &statics_;
  const Allocation* allocation = allocations_.containing(address);
  if (allocation == nullptr) return nullptr;
  Entry& entry = entries_[allocation->id];
  if (entry.buffer.bytes == nullptr) {
    if (device_ == DeviceKind::gpu || allocation->space == Space::managed) entry.copy = stage(*allocation);
    entry.buffer = {allocation->id, allocation->range,
                    entry.copy ? entry.copy.get() : allocation->host_bytes(allocation->range.begin),
                    allocation->shadow.get()};
  }
  return &entry.buffer;
}

ZeroedBytes LaunchMemory::stage(const Allocation& allocation) {
  const AddressRange range = allocation.range;
  staged_bytes_ += range.size;
  if (device_ == DeviceKind::gpu && staged_bytes_ > max_replay_bytes) throw CannotStage();
  ZeroedBytes copy = make_zeroed(range.size);
  if (!copy || !allocation.shadow) throw CannotStage();
  if (device_ == DeviceKind::simulator) {
    std::memcpy(copy.get(), pointer_to(range.begin), range.size);
  } else if (quietly(WARPSTEP_REAL(cudaMemcpy)(copy.get(), pointer_to(range.begin), range.size, cudaMemcpyDefault)) !=
             cudaSuccess) {
    throw CannotStage();
  }
  return copy;
}

void LaunchMemory::commit() {
  for (const auto& [id, entry] : entries_) {
    if (!entry.copy) continue;
    const simulator::Buffer& buffer = entry.buffer;
    std::uint8_t* visible = pointer_to(buffer.range.begin);
    for (std::uint64_t i = 0; i < buffer.range.size; ++i) {
      if ((buffer.shadow[i] & checks::shadow::kernel_wrote) != 0) visible[i] = buffer.bytes[i];
    }
  }
}

}  // namespace warpstep::runtime
