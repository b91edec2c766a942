// A captured launch with memory of its own, for running it under the checks in the caller's process.
#pragma once

#include <algorithm>

#include "core/replay/replay.h"
#include "live/os/zeroed.h"

namespace warpstep::testing {

/// As in a real run, memory that was never written has not been touched yet. `replay` must outlive it.
class LaunchRig : simulator::MemoryMap {
 public:
  explicit LaunchRig(const replay::Replay& replay)
      : setting_(replay.capture().setting), statics_(setting_.statics), heap_(setting_.heap) {
    buffers_.push_back({0, {simulator::window::statics, statics_.size()}, statics_.data()});
    for (const CapturedBuffer& captured : replay.capture().buffers) {
      const std::uint64_t size = captured.range.size;
      const simulator::Buffer& buffer =
          buffers_.emplace_back(simulator::Buffer{captured.id, captured.range, zeroed(size), zeroed(size)});
      const WrittenMask& mask = captured.before->mask;
      if (mask.bits.empty() && !mask.rest_written) continue;
      captured.before->read(0, {buffer.bytes, size});
      for (std::uint64_t at = 0; at < size; ++at) buffer.shadow[at] = mask.written(at) ? 1 : 0;
    }
    const Launch& launch = replay.launch();
    request = {.grid = launch.shape.grid,
               .block = launch.shape.block,
               .dynamic_shared_size =
                   static_cast<std::uint32_t>(launch.shape.shared_bytes - replay.kernel().static_shared_size),
               .memory = this,
               .heap = &heap_,
               .is_cooperative = setting_.is_cooperative,
               .multiprocessors = setting_.multiprocessors};
    for (const Argument& argument : launch.arguments) request.arguments.push_back(argument.bytes);
  }

  /// Every byte and every mark, in a row.
  Bytes state() const {
    Bytes all;
    for (const simulator::Buffer& buffer : buffers_) {
      for (const std::uint8_t* bytes : {buffer.bytes, buffer.shadow}) {
        if (bytes != nullptr) all.insert(all.end(), bytes, bytes + buffer.range.size);
      }
    }
    return all;
  }

  simulator::LaunchRequest request;

 private:
  std::uint8_t* zeroed(std::uint64_t size) { return blocks_.emplace_back(make_zeroed(size)).get(); }

  const simulator::Buffer* find(Address address) override {
    const auto found =
        std::ranges::find_if(buffers_, [&](const auto& buffer) { return buffer.range.contains(address); });
    return found == buffers_.end() ? nullptr : &*found;
  }
  bool tolerates(Address address) const override {
    return std::ranges::count(setting_.mapped_chunks, address / mapping_chunk_size) != 0;
  }

  const LaunchSetting& setting_;
  Bytes statics_;
  simulator::DeviceHeap heap_;
  std::vector<ZeroedBytes> blocks_;
  std::vector<simulator::Buffer> buffers_;
};

}  // namespace warpstep::testing
