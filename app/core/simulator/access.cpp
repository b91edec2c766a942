#include "core/simulator/access.h"

namespace warpstep::simulator {

void Access::keep_within(const ptx::LocalArray& array) {
  constexpr std::uint64_t usual_stack_size = 1024;
  const Frame& frame = *warp_.frame;
  Buffer near{
      .range = {window::local + frame.local_base + frame.routine->depot + array.offset, array.source.element_size},
      .storage = Storage::local,
      .variable = &array.source};
  for (const std::uint64_t extent : array.source.extents) near.range.size *= extent;
  for_each_lane(left_, [&](std::uint32_t lane) {
    if (near.range.contains(addresses_[lane], size_)) return;
    stray(lane, StrayKind::outside, near,
          !AddressRange{window::local, frame.local_base + usual_stack_size}.contains(addresses_[lane]));
    left_ &= ~lane_bit(lane);
  });
}

Access::Access(Warp& warp, const Op& op, std::uint32_t lane, DeviceAddress address, std::uint32_t size)
    : warp_(warp), op_(op), left_(lane_bit(lane)), size_(size), kind_(AccessKind::read) {
  addresses_.fill(address);
}

void Access::stray(std::uint32_t lane, StrayKind kind, const Buffer& near, bool fatal) const {
  const std::function<StrayAccess()> describe = [&] {
    return StrayAccess{kind, kind_, near.place(addresses_[lane], size_), warp_.describe(op_, lane), 1, fatal};
  };
  warp_.grid->tell(&Observer::on_stray, warp_.site(op_), fatal, describe);
  if (!fatal) return;
  warp_.end_launch(op_, lane_bit(lane), kind == StrayKind::misaligned ? End::misaligned_address : End::illegal_address);
}

const Buffer* Access::search_shared(std::uint32_t lane) {
  // Hardware gives a block its shared memory in units of this, and faults only past the last.
  constexpr std::uint64_t shared_granule = 128;
  const Block& block = *warp_.block;
  const DeviceAddress address = addresses_[lane];
  const std::uint64_t span = window::shared_index(address);
  if (span >= block.shared_buffers.size()) stray(lane, StrayKind::outside, {.storage = Storage::shared}, true);
  const Buffer& buffer = block.shared_buffers[span];
  if (buffer.range.contains(address, size_)) return &buffer;
  const std::uint64_t packed = block.grid.kernel.shared[span].offset + (address - buffer.range.begin);
  stray(lane, StrayKind::outside, buffer, packed >= align_up(block.shared.size() / 2, shared_granule));
  return nullptr;
}

const Buffer* Access::search_heap(std::uint32_t lane) {
  const DeviceHeap::Block* block = warp_.grid->request.heap->near(addresses_[lane]);
  const Buffer buffer = block != nullptr ? block->buffer : Buffer{.storage = Storage::heap};
  if (buffer.bytes != nullptr && buffer.range.contains(addresses_[lane], size_)) return &block->buffer;
  stray(lane, buffer.bytes == nullptr ? StrayKind::freed : StrayKind::outside, buffer, false);
  return nullptr;
}

const Buffer* Access::search(std::uint32_t lane) {
  Grid& grid = *warp_.grid;
  const DeviceAddress address = addresses_[lane];
  const DeviceAddress base = address - address % window::size;
  if (base == window::shared) return search_shared(lane);
  if (base == window::local || base == window::param) {
    const Buffer& buffer = base == window::param ? grid.parameter_buffer : warp_.local_buffer();
    if (!buffer.range.contains(address, size_)) stray(lane, StrayKind::outside, buffer, true);
    return &buffer;
  }
  if (DeviceHeap::holds(address) && grid.request.heap != nullptr) return search_heap(lane);
  const Buffer*& found = grid.recent[op_.pc % grid.recent.size()];
  if (found == nullptr || !found->range.contains(address)) {
    found = base == window::grid ? &grid.barrier_buffer : grid.request.memory->find(address);
  }
  if (found != nullptr && found->range.contains(address, size_)) return found;
  const bool is_mapped = found != nullptr || grid.request.memory->tolerates(address);
  if (is_mapped && address % size_ != 0) stray(lane, StrayKind::misaligned, {}, true);
  stray(lane, StrayKind::outside, {}, !is_mapped);
  return nullptr;
}

void Access::sift(Part& part) const {
  const std::uint64_t last = part.buffer->range.size - size_;
  for_each_lane(left_, [&](std::uint32_t lane) {
    if (part.offsets[lane] > last) {
      part.lanes &= ~lane_bit(lane);
      part.offsets[lane] = part.offsets[first_lane(left_)];
    } else if ((addresses_[lane] & (size_ - 1)) != 0) {
      stray(lane, StrayKind::misaligned, *part.buffer, true);
    }
  });
}

}  // namespace warpstep::simulator
