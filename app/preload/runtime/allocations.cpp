#include "preload/runtime/allocations.h"

#include <emmintrin.h>

#include <cstring>

#include "core/simulator/memory.h"
#include "live/protocol/masks.h"
#include "preload/runtime/link.h"

namespace warpstep::runtime {
namespace {

constexpr std::uint64_t max_filled_size = 64U << 20U;

/// Whether the aligned word around `offset` equals `pattern`, as far as the allocation reaches.
bool word_is(const Allocation& allocation, std::uint64_t offset, std::uint32_t pattern) {
  const std::uint64_t first = offset / 4 * 4;
  const std::uint8_t* word = pointer_to(allocation.range.begin + first);
  return first + 4 <= allocation.range.size ? std::memcmp(word, &pattern, 4) == 0
                                            : std::memcmp(word, &pattern, allocation.range.size - first) == 0;
}

/// A bit for each of eight bytes of shadow.
std::uint8_t written_bits(const std::uint8_t* flags) {
  const __m128i written = _mm_set1_epi8(simulator::shadow::written);
  return _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si64(flags), written));
}

/// Whether it is in a frame of one of this thread's callers.
bool is_on_stack(Address address) {
  constexpr std::uint64_t usual_stack_size = 8U << 20U;
  return AddressRange{address_of(__builtin_frame_address(0)), usual_stack_size}.contains(address);
}

}  // namespace

void Allocation::remove_fill() {
  if (!filled) return;
  filled = false;
  just_unfilled = true;
  std::uint8_t* bytes = pointer_to(range.begin);
  const std::uint64_t whole = range.size / 4 * 4;
  for (std::uint64_t at = 0; at < whole;) {
    const std::uint64_t set = 4 * words_before(block_fill, bytes + at, (whole - at) / 4);
    mark_written(range.begin + at, set);
    const std::uint64_t first_unset = at += set;
    while (at < whole && std::memcmp(bytes + at, &block_fill, 4) == 0) at += 4;
    std::memset(bytes + first_unset, 0, at - first_unset);
  }
  const std::uint64_t rest = range.size - whole;
  // A last word of one or two bytes matches too easily to be taken for fill.
  if (word_is(*this, whole, block_fill) && (rest > 2 || whole == 0 || shadow.get()[whole - 1] == 0)) {
    std::memset(bytes + whole, 0, rest);
  } else {
    mark_written(range.begin + whole, rest);
  }
}

void Allocation::mark_written(Address address, std::uint64_t bytes) const {
  if (shadow && range.contains(address, bytes))
    std::memset(shadow.get() + offset_of(address), simulator::shadow::written, bytes);
}

void Allocation::mark_copied(Address address, std::uint64_t bytes, const Allocation* source, Address from) const {
  if (!shadow || !range.contains(address, bytes)) return;
  std::uint8_t* flags = shadow.get() + offset_of(address);
  if (source != nullptr && source->is_shadow_exact() && source->range.contains(from, bytes)) {
    std::memmove(flags, source->shadow.get() + source->offset_of(from), bytes);
    return;
  }
  mark_written(address, bytes);
  // Larger heap blocks get no fill, and in much data a word would match by chance.
  const bool is_local = source == nullptr && is_on_stack(from);
  if (source != nullptr || (!is_local && bytes >= heap_fill_limit)) return;
  const std::uint32_t fill = is_local ? stack_fill : block_fill;
  for (std::uint64_t at = align_up(from, 4) - from; at + 4 <= bytes; at += 4) {
    at += 4 * words_before(fill, pointer_to(from + at), (bytes - at) / 4);
    if (at + 4 <= bytes) std::memset(flags + at, simulator::shadow::never_written, 4);
  }
}

WrittenMask Allocation::written_mask(std::uint64_t bytes) const {
  if (all_written) return {};
  const std::uint8_t* flags = shadow.get();
  const auto flagged = [flags](std::uint64_t at) { return flags[at] == simulator::shadow::written; };
  if (space != Space::managed) {
    // Most buffers are all one way, and this finds that out at the speed of memory.
    if (bytes > 0 && std::memcmp(flags, flags + 1, bytes - 1) == 0) return {flagged(0)};
    return mask_by_eights(bytes, [flags](std::uint64_t at) { return written_bits(flags + at); }, flagged);
  }
  const std::uint8_t* data = pointer_to(range.begin);
  if (filled) {
    if (bytes > 0 && bytes % 4 == 0) {
      if (words_before(block_fill, data, bytes / 4) == bytes / 4) return {true};
      if (std::memcmp(data, data + 4, bytes - 4) == 0) return {false};
    }
    const auto is_set = [](std::uint32_t word) { return word != block_fill; };
    return mask_by_eights(
        bytes, [&](std::uint64_t at) { return bits_of_words(data + at, is_set); },
        [&](std::uint64_t at) { return !word_is(*this, at, block_fill); });
  }
  // The host's writes are not seen, only their results. A zero half of a double or a pointer goes with its other half.
  const auto eight_at = [&](std::uint64_t at) -> std::uint8_t {
    const unsigned marked = written_bits(flags + at);
    if (marked == 0xFF) return marked;
    const unsigned nonzero = bits_of_words(data + at, [](std::uint32_t word) { return word != 0; });
    const unsigned by_host = nonzero & ~marked;
    return marked | nonzero | by_host << 4U | by_host >> 4U;
  };
  return mask_by_eights(bytes, eight_at, [&](std::uint64_t at) {
    return flagged(at) || !word_is(*this, at, 0) ||
           ((at ^ 4U) < range.size && !flagged(at ^ 4U) && !word_is(*this, at ^ 4U, 0));
  });
}

Allocation& Allocations::add(Space space, AddressRange range, std::string symbol, ZeroedBytes storage) {
  const std::scoped_lock lock(mutex);
  remove(range.begin);
  Allocation& added = by_address_[range.begin] = {{next_id_++, space, range, std::move(symbol)}, std::move(storage)};
  added.shadow = make_zeroed(range.size);
  added.all_written = !added.shadow || space == Space::pinned || !added.symbol.empty() ||
                      (space == Space::managed && range.size > max_filled_size);
  added.filled = space == Space::managed && !added.all_written;
  if (added.filled) fill_block(pointer_to(range.begin), range.size);
  by_id_[added.id] = &added;
  chunks_.insert({range.begin / mapping_chunk_size, range.end() / mapping_chunk_size});
  return added;
}

void Allocations::remove(Address begin) {
  const std::scoped_lock lock(mutex);
  const auto found = by_address_.find(begin);
  if (found == by_address_.end()) return;
  by_id_.erase(found->second.id);
  by_address_.erase(found);
}

Allocation* Allocations::containing(Address address) {
  const auto after = by_address_.upper_bound(address);
  if (after == by_address_.begin()) return nullptr;
  Allocation& candidate = std::prev(after)->second;
  return candidate.range.contains(address) ? &candidate : nullptr;
}

Allocation* Allocations::find(RegionId id) {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

}  // namespace warpstep::runtime
