// Control flow within one warp: which lanes run next, branches and calls.
//
// The deepest frame runs first, and within a frame the lowest instruction. That brings the two sides of a branch
// together again where they meet, with no analysis of the code. A path that polls in vain or loops for long yields, so
// that a lane which spins on a lock cannot starve the lane which holds it.
#pragma once

#include "core/simulator/warp.h"

namespace warpstep::simulator {

void start_warp(Warp& warp);

/// `idle` when no lane could run, and `spun` when those that are left only wait on memory.
enum class Turn : std::uint8_t { idle, spun, ran };
/// Runs the warp for a while.
Turn run_turn(Warp& warp);

/// Merges `path` with one at the same place, if there is one.
void add_path(Warp& warp, Path path);

}  // namespace warpstep::simulator
