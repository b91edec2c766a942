#include "stepper/heap_blocks.h"

#include <algorithm>
#include <cstddef>

namespace warpstep::stepper {
namespace {

using protocol::HeapLog;
using protocol::HeapRecord;

constexpr std::size_t max_freed = 1024;
constexpr std::size_t max_blocks = 1U << 18U;

}  // namespace

void HeapBlocks::catch_up(const Tracee& tracee, SourceLocation location) {
  const std::uint64_t written = log_ == 0 ? 0 : tracee.read_as<std::uint64_t>(log_).value_or(0);
  // The program may have scribbled over the count.
  if (written - read_ > HeapLog::capacity) return;
  while (read_ < written) {
    const std::uint64_t first = read_ % HeapLog::capacity;
    std::vector<HeapRecord> records(std::min(written - read_, HeapLog::capacity - first));
    tracee.read(log_ + offsetof(HeapLog, records) + first * sizeof(HeapRecord),
                {reinterpret_cast<std::uint8_t*>(records.data()), records.size() * sizeof(HeapRecord)});
    for (const HeapRecord& record : records) {
      ++read_;
      apply(record, location);
    }
  }
}

void HeapBlocks::apply(const HeapRecord& record, SourceLocation location) {
  if (record.operation != protocol::HeapOperation::release) {
    if (const HeapBlock* overlapped = containing(record.address)) blocks_.erase(overlapped->record.address);
    const Address end = std::max(record.address, record.address + record.size);
    blocks_.erase(blocks_.lower_bound(record.address), blocks_.lower_bound(end));
    if (blocks_.size() < max_blocks) blocks_[record.address] = {read_, record, location};
    return;
  }
  const auto block = blocks_.find(record.address);
  if (block == blocks_.end() || block->second.freed) return;
  block->second.freed = location;
  freed_.push_back(record.address);
  if (freed_.size() <= max_freed) return;
  if (const auto oldest = blocks_.find(freed_.front()); oldest != blocks_.end() && oldest->second.freed)
    blocks_.erase(oldest);
  freed_.pop_front();
}

const HeapBlock* HeapBlocks::containing(Address address) const {
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return nullptr;
  const HeapBlock& block = std::prev(after)->second;
  return block.range().contains(address) ? &block : nullptr;
}

}  // namespace warpstep::stepper
