#include "core/simulator/device_heap.h"

#include <algorithm>

#include "core/base/gradually.h"

namespace warpstep::simulator {
namespace {

constexpr std::uint64_t alignment = 16;
/// Kept free on each side of a block.
constexpr std::uint64_t margin = 1U << 20U;
constexpr std::size_t max_freed = 1U << 16U;

}  // namespace

DeviceAddress DeviceHeap::allocate(std::uint64_t size) {
  if (size > capacity || used_ + align_up(size + 1, alignment) > capacity) return 0;
  const DeviceAddress address = next_ + margin;
  next_ = align_up(address + size, alignment) + margin;
  place(address, size);
  return address;
}

DeviceHeap::Block& DeviceHeap::place(DeviceAddress address, std::uint64_t size) {
  used_ += align_up(size + 1, alignment);
  Block& block = blocks_[address];
  grow_gradually(block.storage, 2 * size + 1);
  block.buffer = {0, {address, size}, block.storage.data(), block.storage.data() + size, true, Storage::heap};
  return block;
}

DeviceHeap::DeviceHeap(const HeapImage& image) : capacity(image.capacity), next_(image.next) {
  for (const auto& [address, bytes] : image.blocks) {
    const Buffer& buffer = place(address, bytes.size()).buffer;
    std::ranges::copy(bytes, buffer.bytes);
    std::fill_n(buffer.shadow, bytes.size(), shadow::written);
  }
}

HeapImage DeviceHeap::image() const {
  HeapImage image{.next = next_, .capacity = capacity};
  for (const auto& [address, block] : blocks_) {
    const Buffer& buffer = block.buffer;
    if (buffer.bytes != nullptr)
      image.blocks.push_back({address, Bytes(buffer.bytes, buffer.bytes + buffer.range.size)});
  }
  return image;
}

bool DeviceHeap::release(DeviceAddress address) {
  const auto found = blocks_.find(address);
  if (found == blocks_.end() || found->second.buffer.bytes == nullptr) return false;
  Block& block = found->second;
  used_ -= align_up(block.buffer.range.size + 1, alignment);
  block.storage = Bytes();
  block.buffer.bytes = block.buffer.shadow = nullptr;
  freed_.push_back(address);
  if (freed_.size() > max_freed) {
    blocks_.erase(freed_.front());
    freed_.pop_front();
  }
  return true;
}

const DeviceHeap::Block* DeviceHeap::near(DeviceAddress address) const {
  const auto after = blocks_.upper_bound(address + margin);
  if (after == blocks_.begin()) return nullptr;
  const Block& block = std::prev(after)->second;
  return address < block.buffer.range.end() + margin ? &block : nullptr;
}

}  // namespace warpstep::simulator
