#include "core/replay/memory.h"

#include <algorithm>
#include <cstring>

#include "core/base/gradually.h"

namespace warpstep::replay {
namespace {

constexpr std::uint64_t page_size = Contents::page_size;

/// A launch that was stopped is cut off once no block has finished for this many reports, a few million instructions.
constexpr int max_stalled_reports = 6;

/// Sets the bits of `mask` for one page from its shadow.
void pack_page(std::span<const std::uint8_t> shadow, std::uint8_t* bits) {
  for (std::uint64_t first = 0; first < shadow.size(); first += 8) {
    unsigned byte = 0;
    for (unsigned i = 0; i < 8 && first + i < shadow.size(); ++i)
      byte |= (shadow[first + i] == simulator::shadow::written ? 1U : 0U) << i;
    bits[first / 8] = byte;
  }
}

}  // namespace

Memory::Memory(const Replay& replay) : replay_(replay) {
  const LaunchCapture& capture = replay.capture();
  for (const CapturedBuffer& buffer : capture.buffers) entries_[buffer.range.begin] = {&buffer, buffer.before};
  chunks_.insert(capture.setting.mapped_chunks.begin(), capture.setting.mapped_chunks.end());
  restore({images(), capture.setting.statics, capture.setting.heap});
}

simulator::LaunchRequest Memory::complete(simulator::LaunchRequest request) {
  const Launch& launch = replay_.launch();
  request.grid = launch.shape.grid;
  request.block = launch.shape.block;
  request.dynamic_shared_size = launch.shape.shared_bytes - replay_.kernel().static_shared_size;
  for (const Argument& argument : launch.arguments) request.arguments.push_back(argument.bytes);
  request.memory = this;
  request.clock = launch.clock.value_or(KernelClock());
  request.heap = &heap_;
  request.is_cooperative = replay_.capture().setting.is_cooperative;
  request.stack_size = replay_.capture().setting.stack_size;
  request.textures = replay_.capture().setting.textures;
  request.child_limits = replay_.capture().setting.child_limits;
  request.multiprocessors = std::max(1U, replay_.capture().setting.multiprocessors);
  return request;
}

simulator::Outcome Memory::run(simulator::LaunchRequest request, const std::stop_token& stop) {
  request = complete(std::move(request));
  // It goes first, since the others may ask for images.
  request.observers.insert(request.observers.begin(), this);
  std::pair<std::uint64_t, int> stall;
  request.on_progress = [&, report = std::move(request.on_progress)](std::uint64_t blocks_done) {
    stall = {blocks_done, stall.first == blocks_done ? stall.second + 1 : 0};
    if (stall.second == max_stalled_reports && replay_.capture().setting.was_stopped) request.budget = 0;
    if (stop.stop_requested()) throw Stopped();
    if (report) report(blocks_done);
  };
  if (stop.stop_requested()) throw Stopped();
  return simulator::run_launch(replay_.kernel(), request);
}

void Memory::load_page(Entry& entry, std::size_t page) {
  share_time();
  const Bytes& bytes = *entry.image->pages[page];
  const std::uint64_t first = page * page_size;
  std::ranges::copy(bytes, &entry.bytes[first]);
  entry.is_dirty[page] = false;
  if (entry.shadow.empty()) return;
  const WrittenMask& mask = entry.image->mask;
  if (mask.bits.empty()) {
    std::memset(&entry.shadow[first], mask.rest_written ? 1 : 0, bytes.size());
    return;
  }
  for (std::uint64_t at = first; at < first + bytes.size(); ++at) entry.shadow[at] = mask.written(at) ? 1 : 0;
}

const simulator::Buffer* Memory::find(simulator::DeviceAddress address) {
  if (statics_buffer_.range.contains(address)) return &statics_buffer_;
  const auto after = entries_.upper_bound(address);
  if (after == entries_.begin()) return nullptr;
  Entry& entry = std::prev(after)->second;
  const AddressRange range = entry.captured->range;
  if (!range.contains(address)) return nullptr;
  if (entry.bytes.empty()) {
    grow_gradually(entry.bytes, range.size);
    // A kernel may copy what was never written into a buffer that was.
    const std::optional<KernelRun>& run = replay_.launch().run;
    if (entry.captured->before->mask != WrittenMask() || !run ||
        std::ranges::count(run->written, entry.captured->id) != 0)
      grow_gradually(entry.shadow, range.size);
    entry.is_dirty.resize(entry.image->pages.size());
    for (std::size_t page = 0; page < entry.is_dirty.size(); ++page) load_page(entry, page);
    entry.buffer = {entry.captured->id, range, entry.bytes.data(),
                    entry.shadow.empty() ? nullptr : entry.shadow.data()};
  }
  return &entry.buffer;
}

void Memory::on_access(const simulator::WarpAccess& access) {
  if (access.kind != AccessKind::write || access.buffer.id == 0) return;
  Entry& entry = entries_.at(access.buffer.range.begin);
  // An aligned access lies in one page, unless its buffer starts at an odd address.
  simulator::for_each_lane(access.actor.lanes, [&](std::uint32_t lane) {
    entry.is_dirty[access.offsets[lane] / page_size] = true;
    entry.is_dirty[(access.offsets[lane] + access.size - 1) / page_size] = true;
  });
}

void Memory::restore(const Checkpoint& checkpoint) {
  for (auto& [begin, entry] : entries_) {
    const std::shared_ptr<const Contents> old = std::exchange(entry.image, checkpoint.images.at(entry.captured->id));
    for (std::size_t page = 0; page < entry.is_dirty.size(); ++page) {
      if (entry.is_dirty[page] || old->pages[page] != entry.image->pages[page]) load_page(entry, page);
    }
  }
  statics_ = checkpoint.statics;
  statics_buffer_ = {0, {simulator::window::statics, statics_.size()}, statics_.data()};
  heap_ = simulator::DeviceHeap(checkpoint.heap);
}

void Memory::update_image(Entry& entry) {
  if (std::ranges::count(entry.is_dirty, true) == 0) return;
  Contents image = *entry.image;
  if (!entry.shadow.empty())
    grow_gradually(image.mask.bits, (entry.bytes.size() + 7) / 8, image.mask.rest_written ? 0xFF : 0);
  for (std::size_t page = 0; page < entry.is_dirty.size(); ++page) {
    if (!entry.is_dirty[page]) continue;
    const std::uint64_t first = page * page_size;
    const std::uint64_t size = image.pages[page]->size();
    image.pages[page] = std::make_shared<const Bytes>(&entry.bytes[first], &entry.bytes[first] + size);
    if (!entry.shadow.empty()) pack_page({&entry.shadow[first], size}, &image.mask.bits[first / 8]);
    entry.is_dirty[page] = false;
  }
  entry.image = std::make_shared<const Contents>(std::move(image));
}

Images Memory::images() {
  Images images;
  for (auto& [begin, entry] : entries_) {
    update_image(entry);
    images[entry.captured->id] = entry.image;
  }
  return images;
}

}  // namespace warpstep::replay
