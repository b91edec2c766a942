// Threads that wait for each other: a block at a barrier, and a warp at a shuffle or a vote.
#pragma once

#include "core/simulator/block.h"

namespace warpstep::simulator {

/// The slots of Control::barrier are the result, the vote, the barrier's number and the count of threads.
enum class BarrierKind : std::uint8_t { popc, all, any, sync, arrive };

/// Counts `lanes` in. Unless they only arrive, their path must already be waiting.
void arrive_at_barrier(Warp& warp, const Op& op, LaneMask lanes);
/// Releases each barrier that has all its threads. True if there was one.
bool complete_barriers(Block& block);
/// For a block in which no thread can run and no barrier is complete.
[[noreturn]] void end_in_deadlock(Block& block);

/// Takes what `lanes` bring to a shuffle or a vote. Slot 0 holds the member mask, and slot 1 the value.
void arrive_at_collective(Warp& warp, const Op& op, LaneMask lanes);

enum class Patience : std::uint8_t { wait, give_up };
/// Completes one shuffle or vote whose lanes have all arrived. When nothing else can run, one that names lanes which
/// will never come is completed too, and reported; hardware leaves that result undefined.
bool complete_collective(Warp& warp, Patience patience);

}  // namespace warpstep::simulator
