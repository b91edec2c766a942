// Which regions are buffers of numbers, and how wide a matrix each most likely is.
#pragma once

#include "model/step.h"

namespace warpstep {

bool is_buffer(const Region& region);

/// How many numbers a buffer holds, through all its dimensions.
std::uint64_t cell_count(const Region& buffer);

struct ShapeGuess {
  std::uint64_t columns = 1;
  bool is_from_program = false;  ///< From the program's types, variables or launches, rather than from the count alone.
};

/// Tries the declared type, then integer variables whose product is the count, then a 2D launch that covers it.
ShapeGuess guess_shape(const Step& step, const Region& buffer);

}  // namespace warpstep
