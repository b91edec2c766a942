// How the runtime tells the stepper of the host's heap. An event for each malloc would be far too slow, so the program
// writes to its own memory, and the stepper reads there.
//
// A small block has a slot in a table, by its address. That takes no lock, and nobody reads the slot unless a pointer
// leads to the block. Any other block is a record in a log, all of which the stepper reads.
#pragma once

#include <array>

#include "core/model/address.h"

namespace warpstep::protocol {

enum class HeapOperation : std::uint8_t { release, malloc, operator_new };

/// Counts the lines that the program has stopped at, so it stands for the line that is running.
using LineCount = std::uint16_t;

struct HeapRecord {
  Address address = 0;
  std::uint64_t size = 0;
  HeapOperation operation = HeapOperation::release;
};

/// The last small block that began in one span of addresses.
struct HeapSlot {
  static constexpr std::uint64_t span = 32;  ///< glibc's blocks are at least this far apart.
  static constexpr std::uint64_t max_size = 4096;
  static constexpr LineCount never = 0xFFFF;

  std::uint16_t size = 0;
  LineCount created = 0;
  LineCount freed = 0;
  std::uint8_t offset = 0;                           ///< Within the span.
  HeapOperation operation = HeapOperation::release;  ///< It stays `release` until there has been a block.
};

struct HeapTable {
  AddressRange covered;
  Address slots = 0;

  /// Of a covered address.
  Address slot_of(Address address) const {
    return slots + (address - covered.begin) / HeapSlot::span * sizeof(HeapSlot);
  }
};

struct HeapLog {
  static constexpr std::uint64_t capacity = 16384;

  std::uint64_t count = 0;  ///< Records ever written. Record n lies at n % capacity.
  HeapTable table;
  LineCount now = 0;  ///< The stepper writes this.
  std::array<HeapRecord, capacity> records;
};

}  // namespace warpstep::protocol
