// Control flow within one warp: which lanes run next, branches, calls, and waiting for each other.
//
// The deepest frame runs first, and within a frame the lowest instruction. That brings the two sides of a branch
// together again where they meet, with no analysis of the code. A path that loops for long yields, so that a lane which
// spins on a lock cannot starve the lane which holds it.
#pragma once

#include "simulator/warp.h"

namespace warpstep::simulator {

void start_warp(Warp& warp, LaneMask lanes);

/// Runs the warp for a while. False when no lane could run: each is at a barrier or has exited.
bool run_turn(Warp& warp);

void release_barrier(Warp& warp);

}  // namespace warpstep::simulator
