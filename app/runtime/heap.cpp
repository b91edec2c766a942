#include "runtime/heap.h"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>

#include <atomic>
#include <cstring>
#include <new>

#include "runtime/link.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): glibc's names for its own allocator.
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void __libc_free(void* block);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace warpstep::runtime {
namespace {

using protocol::HeapOperation;

struct Heap {
  protocol::HeapLog log;
  std::atomic_flag busy;
  AddressRange program_code;
};
constinit Heap heap;

void append(protocol::HeapRecord record) {
  if (record.address == 0 || !is_watched() || Inside::any()) return;
  while (heap.busy.test_and_set(std::memory_order_acquire)) sched_yield();
  const std::uint64_t count = heap.log.count;
  heap.log.records[count % protocol::HeapLog::capacity] = record;
  std::atomic_ref(heap.log.count).store(count + 1, std::memory_order_release);
  if ((count + 1) % protocol::HeapLog::capacity == 0) send(protocol::HeapLogFull());
  heap.busy.clear(std::memory_order_release);
}

bool is_program(const void* caller) { return heap.program_code.contains(reinterpret_cast<Address>(caller)); }

void* logged(void* block, std::size_t size, HeapOperation operation) {
  append({reinterpret_cast<Address>(block), size, operation});
  return block;
}

void* allocate(std::size_t size, HeapOperation operation, const void* caller) {
  void* block = __libc_malloc(size);
  if (block != nullptr && size < heap_fill_limit && is_program(caller)) fill_block(block, size);
  return logged(block, size, operation);
}

void* allocate_or_throw(std::size_t size, const void* caller) {
  if (void* block = allocate(size, HeapOperation::operator_new, caller)) return block;
  // The program's own C++ library must throw, for the program to be able to catch it.
  const auto next = reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_NEXT, "_Znwm"));
  return next != nullptr && !Inside::any() ? next(size) : throw std::bad_alloc();
}

}  // namespace

Address start_heap_log() {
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
  auto* bytes = static_cast<std::uint8_t*>(block);
  for (std::size_t at = 0; at < size; at += 4)
    std::memcpy(bytes + at, &block_fill, std::min<std::size_t>(4, size - at));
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
  void* moved = __libc_realloc(block, size);
  if (moved != nullptr || size == 0) runtime::append({old_address});
  return runtime::logged(moved, size, HeapOperation::malloc);
}

WARPSTEP_EXPORT void free(void* block) noexcept {
  runtime::append({reinterpret_cast<warpstep::Address>(block)});
  __libc_free(block);
}
}
