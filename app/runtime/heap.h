// Logs the program's host allocations, by standing in for malloc and new.
#pragma once

#include "model/protocol.h"

namespace warpstep::runtime {

/// Learns where the executable's code is, and returns the log's address.
Address start_heap_log();

/// Writes `block_fill` over fresh memory.
void fill_block(void* block, std::size_t size);

}  // namespace warpstep::runtime
