// Addresses in the learner's process. CUDA gives host and device memory one address space, so one type serves both.
#pragma once

#include <cstdint>

namespace warpstep {

/// An address in the learner's process. Warpstep's own process must never dereference one.
using Address = std::uint64_t;

constexpr std::uint64_t system_page_size = 4096;

struct AddressRange {
  Address begin = 0;
  std::uint64_t size = 0;

  Address end() const { return begin + size; }
  bool contains(Address address) const { return address - begin < size; }
  /// Whether all of [address, address + bytes) lies inside. Safe against overflow.
  bool contains(Address address, std::uint64_t bytes) const {
    return address - begin <= size && bytes <= size - (address - begin);
  }
  bool operator==(const AddressRange&) const = default;
};

constexpr std::uint64_t align_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

/// Where a piece of memory lives. `parameter` is the copy of its arguments that a kernel receives, and `shared`
/// exists only inside a launch.
enum class Space : std::uint8_t { stack, global, heap, pinned, managed, device, constant, parameter, shared };

constexpr bool is_cuda_space(Space space) {
  return space == Space::pinned || space == Space::managed || space == Space::device || space == Space::constant;
}
constexpr bool is_device_only(Space space) { return space == Space::device || space == Space::constant; }
constexpr bool is_host_only(Space space) {
  return space == Space::stack || space == Space::global || space == Space::heap;
}

/// The fill that makes a never-set value recognisable: g++ writes the first into locals
/// (-ftrivial-auto-var-init=pattern), and the runtime writes the second into fresh heap and managed blocks.
/// The second is not one repeated byte, so that an image of constant colour is never taken for it.
constexpr std::uint32_t stack_fill = 0xFEFEFEFE;
constexpr std::uint32_t block_fill = 0xFEDDFEB1;

constexpr bool is_fill(std::uint32_t word) { return word == stack_fill || word == block_fill; }

/// True for a never-set pointer, and for any modest offset from one.
constexpr bool is_fill_address(Address address) {
  const auto high = static_cast<std::uint32_t>(address >> 32U);
  return is_fill(high) || is_fill(high - 1);
}

}  // namespace warpstep
