#include "preload/runtime/guard.h"

#include <sys/mman.h>

#include <algorithm>
#include <span>

#include "preload/runtime/link.h"

namespace warpstep::runtime {
namespace {

AddressRange pages_of(AddressRange range) {
  const Address first = range.begin / system_page_size * system_page_size;
  return {first, align_up(range.end(), system_page_size) - first};
}

void protect(AddressRange pages, int protection) { mprotect(pointer_to(pages.begin), pages.size, protection); }

/// Registered memory shares its pages with the heap or the stack.
bool can_be_closed(const Allocation& allocation) {
  return !is_device_only(allocation.space) && !allocation.is_registered;
}

}  // namespace

void Guard::arm(bool exclusive) {
  const std::scoped_lock lock(allocations_.mutex);
  armed_ = true;
  exclusive_ = exclusive;
}

void Guard::retire() {
  const std::scoped_lock lock(allocations_.mutex);
  is_retired_ = true;
  lower();
}

bool Guard::is_closed(Address address) const {
  return std::ranges::any_of(closed_, [&](AddressRange pages) { return pages.contains(address); });
}

bool Guard::may_refuse(AddressRange range, AccessKind access) const {
  return std::ranges::any_of(std::span(published_).first(published_count_), [&](const Published& pages) {
    return range.begin < pages.end && pages.begin < range.end() && (access == AccessKind::write || !pages.is_readable);
  });
}

protocol::Claim Guard::find_claim(Address address) {
  const std::scoped_lock lock(allocations_.mutex);
  const Allocation* allocation = allocations_.containing(address);
  // While a call has the guard down, the streams are its to change.
  if (!is_closed(address)) return {.lowerings = allocation != nullptr && can_be_closed(*allocation) ? lowerings_ : 0};
  protocol::Claim claim{true, exclusive_ && (allocation == nullptr || allocation->space == Space::managed)};
  const checks::Runs byte = {{address, 1}};
  streams_.for_each_usage([&](const Work& work, const checks::Usage& usage) {
    const bool writes = checks::first_overlap(byte, usage.writes) || checks::first_overlap(byte, usage.updates);
    if (!writes && (claim.writes || !checks::first_overlap(byte, usage.reads))) return;
    claim.work = work;
    claim.writes = writes;
  });
  return claim;
}

std::optional<Address> Guard::first_claimed(AddressRange range, AccessKind access) {
  const std::scoped_lock lock(allocations_.mutex);
  if (closed_.empty() || range.size == 0) return std::nullopt;
  if (find_claim(range.begin).exclusive) return range.begin;
  std::optional<Address> found;
  streams_.for_each_usage([&](const Work&, const checks::Usage& usage) {
    for (const checks::Runs* runs : {&usage.writes, &usage.updates, &usage.reads}) {
      if (found || (runs == &usage.reads && access == AccessKind::read)) continue;
      if (const auto address = checks::first_overlap({range}, *runs); address && is_closed(*address)) found = address;
    }
  });
  return found;
}

void Guard::change(const protocol::ChangeGuard& request) {
  const std::scoped_lock lock(allocations_.mutex);
  const AddressRange page = pages_of({request.address, 1});
  switch (request.change) {
    case protocol::GuardChange::page_readable:
      if (is_closed(request.address)) protect(page, PROT_READ);
      break;
    case protocol::GuardChange::page_open: protect(page, PROT_READ | PROT_WRITE); break;
    case protocol::GuardChange::page_closed:
      if (is_closed(request.address)) protect(page, PROT_NONE);
      break;
    case protocol::GuardChange::drop:
      armed_ = false;
      lower();
      break;
  }
}

void Guard::raise() {
  // Nobody would handle a forked child's fault.
  if (!armed_ || is_retired_ || !is_watched) return;
  // The pages that work only reads may stay readable. Those come first, since one page may hold two allocations.
  std::map<std::pair<bool, RegionId>, AddressRange> hulls;
  const auto cover = [&](bool is_written, const Allocation& allocation, AddressRange range) {
    AddressRange& hull = hulls.try_emplace({is_written, allocation.id}, range).first->second;
    const Address begin = std::min(hull.begin, range.begin);
    hull = {begin, std::max(hull.end(), range.end()) - begin};
  };
  streams_.for_each_usage([&](const Work&, const checks::Usage& usage) {
    const Allocation* allocation = allocations_.find(usage.region);
    if (allocation == nullptr || !can_be_closed(*allocation)) return;
    for (const checks::Runs* runs : {&usage.reads, &usage.writes, &usage.updates}) {
      if (!runs->empty())
        cover(runs != &usage.reads, *allocation, {runs->front().begin, runs->back().end() - runs->front().begin});
    }
  });
  if (exclusive_ && !streams_.launches_in_flight().empty()) {
    for (const auto& [begin, allocation] : allocations_) {
      if (allocation.space == Space::managed) cover(true, allocation, allocation.range);
    }
  }
  for (const auto& [key, hull] : hulls) close(pages_of(hull), !key.first);
}

void Guard::close(AddressRange pages, bool is_readable) {
  const bool has_room = closed_.size() < published_.size();
  Published& copy = has_room ? published_[closed_.size()] : published_.back();
  copy.begin = has_room ? pages.begin : std::min(copy.begin.load(), pages.begin);
  copy.end = has_room ? pages.end() : std::max(copy.end.load(), pages.end());
  copy.is_readable = is_readable && has_room;
  if (has_room) ++published_count_;
  protect(closed_.emplace_back(pages), is_readable ? PROT_READ : PROT_NONE);
}

void Guard::lower() {
  if (closed_.empty()) return;
  for (const AddressRange pages : closed_) protect(pages, PROT_READ | PROT_WRITE);
  closed_.clear();
  published_count_ = 0;
  ++lowerings_;
}

Guard::Lowered::Lowered(Guard& guard) : guard_(guard) {
  const std::scoped_lock lock(guard_.allocations_.mutex);
  if (guard_.lowered_++ == 0) guard_.lower();
}

Guard::Lowered::~Lowered() {
  const std::scoped_lock lock(guard_.allocations_.mutex);
  if (--guard_.lowered_ == 0) guard_.raise();
}

}  // namespace warpstep::runtime
