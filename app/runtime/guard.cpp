#include "runtime/guard.h"

#include <sys/mman.h>

#include <algorithm>

#include "checks/footprint.h"
#include "runtime/link.h"

namespace warpstep::runtime {
namespace {

constexpr std::uint64_t page_size = 4096;

AddressRange pages_of(AddressRange range) {
  const Address first = range.begin / page_size * page_size;
  return {first, align_up(range.end(), page_size) - first};
}

void protect(AddressRange pages, int protection) { mprotect(pointer_to(pages.begin), pages.size, protection); }

}  // namespace

void Guard::arm(bool exclusive) {
  const std::scoped_lock lock(allocations_.mutex);
  armed_ = true;
  exclusive_ = exclusive;
}

void Guard::disarm() {
  const std::scoped_lock lock(allocations_.mutex);
  armed_ = false;
  for (auto& [begin, allocation] : allocations_) {
    if (allocation.writer == 0 && allocation.reader == 0) continue;
    allocation.writer = allocation.reader = 0;
    for (std::uint8_t& flags : std::span(allocation.shadow.get(), allocation.range.size))
      flags &= checks::shadow::written;
  }
}

protocol::Claim Guard::find_claim(Address address) {
  const std::scoped_lock lock(allocations_.mutex);
  protocol::Claim claim{std::ranges::any_of(closed_, [&](AddressRange pages) { return pages.contains(address); }),
                        exclusive_};
  const Allocation* allocation = allocations_.containing(address);
  if (allocation == nullptr || !allocation->shadow) return claim;
  const std::uint8_t flags = allocation->shadow.get()[allocation->offset_of(address)];
  if ((flags & checks::shadow::kernel_wrote) != 0) claim.writer = allocation->writer;
  if ((flags & checks::shadow::kernel_read) != 0) claim.reader = allocation->reader;
  return claim;
}

void Guard::change(const protocol::ChangeGuard& request) {
  const std::scoped_lock lock(allocations_.mutex);
  const AddressRange page = pages_of({request.address, 1});
  switch (request.change) {
    case protocol::GuardChange::page_readable: protect(page, PROT_READ); break;
    case protocol::GuardChange::page_open: protect(page, PROT_READ | PROT_WRITE); break;
    case protocol::GuardChange::page_closed:
      if (find_claim(request.address).guarded) protect(page, PROT_NONE);
      break;
    case protocol::GuardChange::drop:
      armed_ = false;
      lower();
      break;
  }
}

void Guard::raise() {
  // Nobody would handle a forked child's fault.
  if (!armed_ || !is_watched()) return;
  for (const auto& [begin, allocation] : allocations_) {
    if (allocation.space != Space::managed || !(exclusive_ || allocation.writer != 0 || allocation.reader != 0))
      continue;
    closed_.push_back(pages_of(allocation.range));
    protect(closed_.back(), PROT_NONE);
  }
}

void Guard::lower() {
  for (const AddressRange pages : closed_) protect(pages, PROT_READ | PROT_WRITE);
  closed_.clear();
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
