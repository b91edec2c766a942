#include "simulator/access.h"

#include "simulator/block.h"

namespace warpstep::simulator {
namespace {

/// Hardware gives a block its shared memory in units of this, and faults only past the last.
constexpr std::uint64_t shared_granule = 128;
constexpr std::uint64_t usual_stack_size = 1024;

}  // namespace

Access::Access(Warp& warp, const Op& op, LaneMask lanes, std::uint32_t size, AccessKind kind)
    : warp_(warp), op_(op), left_(lanes), size_(size), kind_(kind), addresses_(read<DeviceAddress>(warp, op.slots[0])) {
  if (warp.frame->unset.any()) use_unset(warp, op, op.slots[0], lanes, UnsetUse::address);
  const std::uint64_t offset = op.offset + (op.in_frame ? warp.frame->local_base : 0);
  for (DeviceAddress& address : addresses_) address += offset;
  if (op.space == ptx::StateSpace::shared || op.space == ptx::StateSpace::local) {
    const DeviceAddress base = op.space == ptx::StateSpace::shared ? window::shared : window::local;
    for (DeviceAddress& address : addresses_) address = base + address % window::size;
  } else if (op.space == ptx::StateSpace::param) {
    // A kernel's parameters have generic addresses; a device function's are in its local memory.
    for (DeviceAddress& address : addresses_) address += address < window::size ? window::local : 0;
  }
  if (op.local_array != nullptr && !warp.is_trusted(op)) keep_within(*op.local_array);
}

void Access::keep_within(const ptx::LocalArray& array) {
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

bool Access::find_shared(std::uint32_t lane, Buffer& buffer) {
  const Block& block = *warp_.block;
  const DeviceAddress address = addresses_[lane];
  const std::uint64_t span = (address - window::shared) / window::shared_span;
  if (span >= block.shared_buffers.size()) stray(lane, StrayKind::outside, {.storage = Storage::shared}, true);
  buffer = block.shared_buffers[span];
  if (buffer.range.contains(address, size_)) return true;
  const std::uint64_t packed = block.grid.kernel.shared[span].offset + (address - buffer.range.begin);
  stray(lane, StrayKind::outside, buffer, packed >= align_up(block.shared.size() / 2, shared_granule));
  return false;
}

bool Access::find_in_heap(std::uint32_t lane, Buffer& buffer) {
  const DeviceHeap::Block* block = warp_.grid->request.heap->near(addresses_[lane]);
  buffer = block != nullptr ? block->buffer : Buffer{.storage = Storage::heap};
  if (buffer.bytes != nullptr && buffer.range.contains(addresses_[lane], size_)) return true;
  stray(lane, buffer.bytes == nullptr ? StrayKind::freed : StrayKind::outside, buffer, false);
  return false;
}

bool Access::find(std::uint32_t lane, Buffer& buffer) {
  Grid& grid = *warp_.grid;
  const DeviceAddress address = addresses_[lane];
  const DeviceAddress base = address - address % window::size;
  if (base == window::shared) return find_shared(lane, buffer);
  if (base == window::local || base == window::param) {
    buffer = base == window::param ? grid.parameter_buffer
                                   : Buffer{.range = {base, warp_.frame->local_base + warp_.frame->routine->local_size},
                                            .bytes = warp_.local_at(0, 0),
                                            .shadow = warp_.local_shadow_at(0, 0),
                                            .storage = Storage::local};
    if (!buffer.range.contains(address, size_)) stray(lane, StrayKind::outside, buffer, true);
    return true;
  }
  if (DeviceHeap::holds(address) && grid.request.heap != nullptr) return find_in_heap(lane, buffer);
  const Buffer*& found = grid.recent[op_.pc % grid.recent.size()];
  if (found == nullptr || !found->range.contains(address)) {
    found = base == window::grid ? &grid.barrier_buffer : grid.request.memory->find(address);
  }
  if (found != nullptr && found->range.contains(address, size_)) {
    buffer = *found;
    return true;
  }
  const bool is_mapped = found != nullptr || grid.request.memory->tolerates(address);
  if (is_mapped && address % size_ != 0) stray(lane, StrayKind::misaligned, {}, true);
  stray(lane, StrayKind::outside, {}, !is_mapped);
  return false;
}

bool Access::next(Part& part) {
  while (left_ != 0 && !find(first_lane(left_), part.buffer)) left_ &= left_ - 1;
  if (left_ == 0) return false;
  const AddressRange range = part.buffer.range;
  const std::uint64_t last = range.size - size_;
  // The top bit of `doubts` is set if any lane, active or not, is outside. Most warps get by with this one loop.
  std::uint64_t doubts = 0;
  std::uint64_t low_bits = 0;
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) {
    part.offsets[lane] = addresses_[lane] - range.begin;
    doubts |= part.offsets[lane] | (last - part.offsets[lane]);
    low_bits |= addresses_[lane];
  }
  part.lanes = left_;
  if (doubts >> 63U != 0 || (low_bits & (size_ - 1)) != 0) {
    for_each_lane(left_, [&](std::uint32_t lane) {
      if (part.offsets[lane] > last) {
        part.lanes &= ~lane_bit(lane);
      } else if ((addresses_[lane] & (size_ - 1)) != 0) {
        stray(lane, StrayKind::misaligned, part.buffer, true);
      }
    });
  }
  if (range.begin == window::local) {
    const std::uint64_t stride = warp_.local_stride;
    for (std::uint32_t lane = 0; lane < warp_size; ++lane) part.offsets[lane] += lane * stride;
  }
  left_ &= ~part.lanes;
  return true;
}

void Access::announce(const Part& part, LaneMask unchanged, bool also_reads) const {
  if (part.buffer.storage == Storage::local) return;
  warp_.grid->tell(&Observer::on_access, WarpAccess{warp_.actor(op_, part.lanes), part.buffer, part.offsets, size_,
                                                    kind_, also_reads, unchanged});
}

}  // namespace warpstep::simulator
