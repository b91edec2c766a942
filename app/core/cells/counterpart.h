// What a buffer is compared with: its own earlier version, or the buffer of the same name in another program's run.
#pragma once

#include "core/cells/layout.h"

namespace warpstep {

struct Counterpart {
  const Region* region = nullptr;  ///< Null when there is none.
  std::size_t step = 0;
  std::size_t version = 0;  ///< In another run: which of its versions this is, from 1, and how many it has.
  std::size_t versions = 0;
};

/// The buffer at the last step before `cursor` at which it held something else.
Counterpart before_last_change(const Steps& steps, std::size_t cursor, RegionId buffer);

/// Their last version when ours is known to be our last. Otherwise the version with the same number, or the one that
/// they had after as many launches as we have seen end, if that is later. `theirs` should be a finished run.
Counterpart in_other_run(const Steps& ours, std::size_t cursor, RegionId buffer, const Steps& theirs);

/// Why the two cannot be compared cell by cell, or nothing. It completes "In the other, ...".
std::string mismatch(const Region& ours, const Region& theirs);

/// One number of the grid minus another: exact for integers, and rounded to `digits` for floating point.
std::string format_difference(const CellGrid& grid, std::uint64_t ours, std::uint64_t theirs, int digits);

/// Holds any of the grid's numbers exactly.
long double number_of(const CellGrid& grid, std::uint64_t bits);

}  // namespace warpstep
