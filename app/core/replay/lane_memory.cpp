#include "core/replay/lane_memory.h"

#include <algorithm>

#include "core/simulator/block.h"

namespace warpstep::replay {
namespace {

using simulator::Buffer;
namespace window = simulator::window;

Buffer buffer_at(const simulator::Warp& warp, std::uint32_t lane, Address address) {
  const simulator::Grid& grid = *warp.grid;
  if (address - window::local < window::size) {
    auto* rows = const_cast<std::uint8_t*>(warp.local.data());
    const std::size_t stride = warp.local_stride;
    return {0, {window::local, stride}, rows + lane * stride, rows + (simulator::warp_size + lane) * stride};
  }
  if (address - window::param < window::size) return grid.parameter_buffer;
  for (const Buffer& shared : warp.block->shared_buffers) {
    if (shared.range.contains(address)) return shared;
  }
  if (const auto* block = grid.request.heap->near(address); block != nullptr && simulator::DeviceHeap::holds(address))
    return block->buffer;
  const Buffer* found = grid.request.memory->find(address);
  return found != nullptr ? *found : Buffer();
}

}  // namespace

std::optional<std::uint64_t> peek(const simulator::Warp& warp, std::uint32_t lane, Address address,
                                  std::uint64_t size) {
  const Buffer buffer = buffer_at(warp, lane, address);
  std::uint64_t bits = 0;
  if (buffer.bytes == nullptr || size > sizeof bits || !buffer.range.contains(address, size)) return std::nullopt;
  const std::uint64_t offset = address - buffer.range.begin;
  const auto is_written = [](std::uint8_t mark) { return mark == simulator::shadow::written; };
  if (buffer.shadow != nullptr && !std::all_of(buffer.shadow + offset, buffer.shadow + offset + size, is_written))
    return std::nullopt;
  std::memcpy(&bits, buffer.bytes + offset, size);
  return bits;
}

}  // namespace warpstep::replay
