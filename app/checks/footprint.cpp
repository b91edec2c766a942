#include "checks/footprint.h"

#include <algorithm>

namespace warpstep::checks {
namespace {

constexpr std::uint64_t word_bits = 64;

std::uint64_t total_size(const Runs& runs) {
  std::uint64_t size = 0;
  for (const AddressRange run : runs) size += run.size;
  return size;
}

}  // namespace

std::optional<Address> first_overlap(const Runs& left, const Runs& right) {
  if (left.size() > right.size()) return first_overlap(right, left);
  for (const AddressRange run : left) {
    const auto other = std::ranges::upper_bound(right, run.begin, {}, &AddressRange::end);
    if (other != right.end() && other->begin < run.end()) return std::max(run.begin, other->begin);
  }
  return std::nullopt;
}

void Footprint::Bitmap::set(std::uint64_t offset, std::uint64_t size) {
  while (size != 0) {
    const std::uint64_t word = offset / word_bits;
    const std::uint64_t count = std::min(size, word_bits - offset % word_bits);
    const std::uint64_t index = word / Page().size();
    if (index >= pages_.size()) pages_.resize(index + 1);
    if (!pages_[index]) pages_[index] = std::make_unique<Page>();
    (*pages_[index])[word % Page().size()] |= (~std::uint64_t{0} >> (word_bits - count)) << (offset % word_bits);
    offset += count;
    size -= count;
  }
}

void Footprint::Bitmap::add(const Bitmap& other) {
  for (const AddressRange run : other.runs(0)) set(run.begin, run.size);
}

Runs Footprint::Bitmap::runs(Address base) const {
  Runs found;
  for (std::size_t index = 0; index < pages_.size(); ++index) {
    for (std::size_t word = 0; pages_[index] && word < Page().size(); ++word) {
      Address at = base + (index * Page().size() + word) * word_bits;
      for (std::uint64_t bits = (*pages_[index])[word]; bits != 0;) {
        const int gap = std::countr_zero(bits);
        const std::uint64_t length = std::countr_one(bits >> gap);
        at += gap;
        if (found.empty() || found.back().end() != at) found.push_back({at, 0});
        found.back().size += length;
        at += length;
        bits = gap + length == word_bits ? 0 : bits >> (gap + length);
      }
    }
  }
  return found;
}

void Footprint::on_access(const simulator::WarpAccess& access) {
  if (access.buffer.id == 0) return;
  Bitmaps& region = regions_[access.buffer.id];
  region.base = access.buffer.range.begin;
  region.has_signal |= access.actor.op.is_signal && !access.also_reads;
  Bitmap& bitmap = access.kind == AccessKind::write && access.actor.op.strength == simulator::Strength::atomic
                       ? region.updates
                   : access.kind == AccessKind::write ? region.writes
                                                      : region.reads;
  // Neighbouring lanes mostly use the same bytes or the next.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  simulator::for_each_lane(access.actor.lanes, [&, size = access.size](std::uint32_t lane) {
    const std::uint64_t offset = access.offsets[lane];
    if (offset < begin || offset > end) {
      bitmap.set(begin, end - begin);
      begin = end = offset;
    }
    end = std::max(end, offset + size);
  });
  bitmap.set(begin, end - begin);
}

std::vector<Usage> Footprint::usages() const {
  std::vector<Usage> found;
  found.reserve(regions_.size());
  for (const auto& [id, region] : regions_) {
    found.push_back({id, region.reads.runs(region.base), region.writes.runs(region.base),
                     region.updates.runs(region.base), region.has_signal});
  }
  return found;
}

std::vector<Coverage> Footprint::coverage() const {
  std::vector<Coverage> found;
  for (const auto& [id, region] : regions_) {
    Bitmap used;
    used.add(region.writes);
    used.add(region.updates);
    const std::uint64_t written = total_size(used.runs(0));
    used.add(region.reads);
    const Runs runs = used.runs(0);
    found.push_back({id, total_size(runs), runs.back().end(), runs[0].begin == 0 ? runs[0].size : 0, written});
  }
  return found;
}

}  // namespace warpstep::checks
