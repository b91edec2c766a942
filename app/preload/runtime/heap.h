// Logs the program's host allocations, by standing in for malloc and new.
#pragma once

#include "live/protocol/protocol.h"

namespace warpstep::runtime {

/// From this size glibc maps fresh pages, so the program would see zeros. Filling those would change what it prints.
constexpr std::size_t heap_fill_limit = 128 << 10;

/// Learns where the executable's code is, and returns the log's address.
Address start_heap_log();

/// Writes `block_fill` over fresh memory, which starts at a whole word.
void fill_block(void* block, std::size_t size);

}  // namespace warpstep::runtime
