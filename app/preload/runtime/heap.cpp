// Logs the program's host allocations, by standing in for malloc and new.
#include "preload/runtime/link.h"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <cwchar>
#include <new>

#include "live/os/command.h"
#include "live/protocol/heap_log.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): glibc's names for its own allocator.
extern "C" {
[[gnu::noplt]] void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
[[gnu::noplt]] void __libc_free(void* block);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace warpstep::runtime {
namespace {

using protocol::HeapOperation;
using protocol::HeapSlot;

struct Heap {
  protocol::HeapLog log;
  std::atomic_flag busy;
  AddressRange program_code;
};
constinit Heap heap;

[[gnu::noinline]] void append(protocol::HeapRecord record) {
  if (record.address == 0 || !is_watched || InsideRuntime::any()) return;
  while (heap.busy.test_and_set(std::memory_order_acquire)) sched_yield();
  const std::uint64_t count = heap.log.count;
  heap.log.records[count % protocol::HeapLog::capacity] = record;
  std::atomic_ref(heap.log.count).store(count + 1, std::memory_order_release);
  if ((count + 1) % protocol::HeapLog::capacity == 0) send(protocol::HeapLogFull());
  heap.busy.clear(std::memory_order_release);
}

bool is_program(const void* caller) { return heap.program_code.contains(reinterpret_cast<Address>(caller)); }

HeapSlot& slot_of(Address address) { return *reinterpret_cast<HeapSlot*>(heap.log.table.slot_of(address)); }

[[gnu::always_inline]] inline void* logged(void* block, std::size_t size, HeapOperation operation) {
  const auto address = reinterpret_cast<Address>(block);
  if (size > HeapSlot::max_size || !heap.log.table.covered.contains(address)) {
    append({address, size, operation});
  } else if (!InsideRuntime::any()) {
    slot_of(address) = {static_cast<std::uint16_t>(size), heap.log.now, HeapSlot::never,
                        static_cast<std::uint8_t>(address % HeapSlot::span), operation};
  }
  return block;
}

/// False unless a live block in the table begins there.
[[gnu::always_inline]] inline bool mark_freed(Address address) {
  if (!heap.log.table.covered.contains(address)) return false;
  HeapSlot& slot = slot_of(address);
  if (slot.freed != HeapSlot::never || slot.offset != address % HeapSlot::span) return false;
  slot.freed = heap.log.now;
  return true;
}

/// Up to this size, calling the C library would take longer than filling.
constexpr std::size_t max_inline_fill = 64;

[[gnu::always_inline]] inline void fill(void* block, std::size_t size) {
  constexpr std::array<std::uint32_t, 4> pattern = {block_fill, block_fill, block_fill, block_fill};
  if (size % 4 != 0 || size < sizeof pattern || size > max_inline_fill) return fill_block(block, size);
  auto* bytes = static_cast<std::uint8_t*>(block);
  // These overlap, rather than branch on the size.
  const std::size_t last = size - sizeof pattern;
  for (const std::size_t at :
       {std::size_t{0}, std::min(sizeof pattern, last), std::min(2 * sizeof pattern, last), last})
    std::memcpy(bytes + at, pattern.data(), sizeof pattern);
}

[[gnu::always_inline]] inline void* allocate(std::size_t size, HeapOperation operation, const void* caller) {
  void* block = __libc_malloc(size);
  if (block != nullptr && size < heap_fill_limit && is_program(caller)) fill(block, size);
  return logged(block, size, operation);
}

void* allocate_or_throw(std::size_t size, const void* caller) {
  if (void* block = allocate(size, HeapOperation::operator_new, caller)) return block;
  // The program's own C++ library must throw, for the program to be able to catch it.
  const auto next = reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_NEXT, "_Znwm"));
  return next != nullptr && !InsideRuntime::any() ? next(size) : throw std::bad_alloc();
}

/// Covers where the main thread's heap will grow. Without a table, all blocks go through the log.
protocol::HeapTable make_table() {
  // Untouched pages cost nothing, but they count against these limits.
  const std::uint64_t size = std::uint64_t{is_limited(RLIMIT_DATA) || is_limited(RLIMIT_AS) ? 64U : 16384U} << 20U;
  constexpr std::uint64_t used_already = 1U << 20U;
  const Address top = align_up(reinterpret_cast<Address>(sbrk(0)), HeapSlot::span);
  const void* slots = mmap(nullptr, size / HeapSlot::span * sizeof(HeapSlot), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (slots == MAP_FAILED) return {};
  return {{top - used_already, size}, reinterpret_cast<Address>(slots)};
}

}  // namespace

Address start_heap_log() {
  heap.log.table = make_table();
  // The executable is listed first.
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void*) {
        for (const Elf64_Phdr& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
          heap.program_code = {info->dlpi_addr + segment.p_vaddr, segment.p_memsz};
        }
        return 1;
      },
      nullptr);
  return reinterpret_cast<Address>(&heap.log);
}

void fill_block(void* block, std::size_t size) {
  std::wmemset(static_cast<wchar_t*>(block), static_cast<wchar_t>(block_fill), size / 4);
  if (size % 4 != 0) std::memcpy(static_cast<std::uint8_t*>(block) + size / 4 * 4, &block_fill, size % 4);
}

}  // namespace warpstep::runtime

using warpstep::protocol::HeapOperation;
namespace runtime = warpstep::runtime;

// The C++ library's operator delete ends in free, so it needs no stand-in.
// NOLINTBEGIN(misc-new-delete-overloads)
WARPSTEP_EXPORT void* operator new(std::size_t size) {
  return runtime::allocate_or_throw(size, __builtin_return_address(0));
}
WARPSTEP_EXPORT void* operator new[](std::size_t size) {
  return runtime::allocate_or_throw(size, __builtin_return_address(0));
}
// NOLINTEND(misc-new-delete-overloads)

extern "C" {

WARPSTEP_EXPORT void* malloc(std::size_t size) noexcept {
  return runtime::allocate(size, HeapOperation::malloc, __builtin_return_address(0));
}

WARPSTEP_EXPORT void* calloc(std::size_t count, std::size_t size) noexcept {
  return runtime::logged(__libc_calloc(count, size), count * size, HeapOperation::malloc);
}

WARPSTEP_EXPORT void* realloc(void* block, std::size_t size) noexcept {
  const auto old_address = reinterpret_cast<warpstep::Address>(block);
  // Once the block has moved, another thread may be given its address, and with it its slot.
  const bool has_slot = runtime::mark_freed(old_address);
  void* moved = __libc_realloc(block, size);
  const bool is_released = moved != nullptr || size == 0;
  if (!has_slot && is_released) runtime::append({old_address});
  if (has_slot && !is_released) runtime::slot_of(old_address).freed = warpstep::protocol::HeapSlot::never;
  return runtime::logged(moved, size, HeapOperation::malloc);
}

WARPSTEP_EXPORT void free(void* block) noexcept {
  const auto address = reinterpret_cast<warpstep::Address>(block);
  if (!runtime::mark_freed(address)) runtime::append({address});
  __libc_free(block);
}
}
