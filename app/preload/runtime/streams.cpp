#include "preload/runtime/streams.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace warpstep::runtime {
namespace {

/// In one stream. Older work is forgotten, which can hide a conflict but never invent one.
constexpr std::size_t max_pending = 64;

std::optional<StreamConflict> find_conflict(const Work& work, const checks::Usage& earlier,
                                            const checks::Usage& later) {
  using checks::Usage;
  for (const auto first : {&Usage::writes, &Usage::updates, &Usage::reads}) {
    for (const auto second : {&Usage::reads, &Usage::writes, &Usage::updates}) {
      if (first == second && first != &Usage::writes) continue;
      const auto kind = [](auto runs) { return runs == &Usage::reads ? AccessKind::read : AccessKind::write; };
      if (const auto address = checks::first_overlap(earlier.*first, later.*second)) {
        return StreamConflict{work, *address, kind(first), kind(second)};
      }
    }
  }
  return std::nullopt;
}

std::uint64_t latest(const Clock& clock, StreamId id) {
  const auto found = clock.find(id);
  return found == clock.end() ? 0 : found->second;
}

}  // namespace

void join(Clock& into, const Clock& other) {
  for (const auto& [id, number] : other) into[id] = std::max(into[id], number);
}

void Streams::create(cudaStream_t handle, Properties properties) {
  ids_[handle] = next_id_;
  streams_[next_id_++].properties = properties;
}

bool Streams::exists(cudaStream_t handle) const {
  return handle == nullptr || handle == cudaStreamLegacy || handle == cudaStreamPerThread || ids_.contains(handle);
}

StreamId Streams::id_of(cudaStream_t handle) {
  if (resolve_default(handle) == cudaStreamPerThread) {
    const auto [own, is_new] = per_thread_.try_emplace(std::this_thread::get_id(), next_id_);
    if (is_new) streams_[next_id_++];
    return own->second;
  }
  const auto found = ids_.find(handle);
  return found == ids_.end() ? legacy : found->second;
}

StreamKind Streams::kind_of(StreamId id) const {
  if (id == legacy) return StreamKind::legacy;
  const auto own = per_thread_.find(std::this_thread::get_id());
  if (own != per_thread_.end() && own->second == id) return StreamKind::per_thread;
  return (properties(id).flags & cudaStreamNonBlocking) != 0 ? StreamKind::non_blocking : StreamKind::blocking;
}

// The legacy stream waits for all blocking streams, and they for it.
const Clock& Streams::front(StreamId id) {
  Stream& own = streams_.at(id);
  const auto blocks = [](const Stream& stream) { return (stream.properties.flags & cudaStreamNonBlocking) == 0; };
  if (id != legacy && blocks(own)) join(own.clock, streams_.at(legacy).clock);
  for (const auto& [other_id, other] : streams_) {
    if (id != legacy) break;
    if (other_id != legacy && blocks(other)) join(own.clock, other.clock);
  }
  std::erase_if(own.clock, [&](const auto& entry) { return !streams_.contains(entry.first); });
  return own.clock;
}

std::optional<StreamConflict> Streams::submit(StreamId id, Work work, std::vector<checks::Usage> usages) {
  const Clock& behind = front(id);
  std::optional<StreamConflict> conflict;
  for (const auto& [other_id, other] : streams_) {
    for (const Pending& earlier : other.pending | std::views::reverse) {
      if (conflict || earlier.work.number <= latest(behind, other_id)) break;
      for (const checks::Usage& usage : usages) {
        const auto same = std::ranges::find(earlier.usages, usage.region, &checks::Usage::region);
        if (!conflict && same != earlier.usages.end()) conflict = find_conflict(earlier.work, *same, usage);
      }
    }
  }
  Stream& own = streams_.at(id);
  own.clock[id] = work.number;
  if (own.pending.size() == max_pending) own.pending.pop_front();
  own.pending.push_back({std::move(work), std::move(usages)});
  return conflict;
}

void Streams::locate_last(SourceLocation location) {
  for (auto& [id, stream] : streams_) {
    if (!stream.pending.empty() && stream.pending.back().work.number == work_count_)
      stream.pending.back().work.location = location;
  }
}

void Streams::finish(const Clock& clock) {
  for (auto& [id, stream] : streams_) {
    while (!stream.pending.empty() && stream.pending.front().work.number <= latest(clock, id))
      stream.pending.pop_front();
  }
  forget_destroyed();
}

void Streams::finish_all() {
  for (auto& [id, stream] : streams_) stream.pending.clear();
  forget_destroyed();
}

void Streams::forget_destroyed() {
  if (streams_.size() == 1 + ids_.size() + per_thread_.size()) return;
  std::set<StreamId> live = {legacy};
  for (const auto& [handle, id] : ids_) live.insert(id);
  for (const auto& [thread, id] : per_thread_) live.insert(id);
  std::erase_if(streams_,
                [&](const auto& entry) { return !live.contains(entry.first) && entry.second.pending.empty(); });
}

std::optional<Work> Streams::unfinished(const Clock& clock) const {
  for (const auto& [id, stream] : streams_) {
    if (!stream.pending.empty() && stream.pending.front().work.number <= latest(clock, id))
      return stream.pending.front().work;
  }
  return std::nullopt;
}

std::vector<std::uint32_t> Streams::launches_in_flight() const {
  std::vector<std::uint32_t> numbers;
  for (const auto& [id, stream] : streams_) {
    for (const Pending& pending : stream.pending) {
      if (pending.work.launch != 0) numbers.push_back(pending.work.launch);
    }
  }
  return numbers;
}

void Streams::for_each_usage(const std::function<void(const Work&, const checks::Usage&)>& visit) const {
  for (const auto& [id, stream] : streams_) {
    for (const Pending& pending : stream.pending) {
      for (const checks::Usage& usage : pending.usages) visit(pending.work, usage);
    }
  }
}

}  // namespace warpstep::runtime
