// The memory that `malloc` and `new` give in a kernel. It lasts from one launch to the next.
#pragma once

#include <deque>
#include <map>

#include "core/model/launch_capture.h"
#include "core/simulator/kernel.h"

namespace warpstep::simulator {

/// No address is used twice, so a dangling pointer stays recognisable.
class DeviceHeap {
 public:
  struct Block {
    Buffer buffer;  ///< It has no bytes once it is freed.
    Bytes storage;
  };

  DeviceHeap() = default;
  /// Freed blocks, and which bytes were written, are not in an image.
  explicit DeviceHeap(const HeapImage& image);
  HeapImage image() const;

  static bool holds(DeviceAddress address) { return address - window::heap < window::heap / 2; }

  /// 0 when the heap is full.
  DeviceAddress allocate(std::uint64_t size);
  /// False unless `address` is the start of a live block.
  bool release(DeviceAddress address);
  /// The block, live or lately freed, that `address` is in or close to. Null when there is none.
  const Block* near(DeviceAddress address) const;
  std::uint64_t used() const { return used_; }
  bool was_used() const { return next_ != window::heap; }

  std::uint64_t capacity = 8U << 20U;  ///< cudaLimitMallocHeapSize

 private:
  Block& place(DeviceAddress address, std::uint64_t size);

  std::map<DeviceAddress, Block> blocks_;
  std::deque<DeviceAddress> freed_;
  DeviceAddress next_ = window::heap;
  std::uint64_t used_ = 0;
};

}  // namespace warpstep::simulator
