// From the value of a cell to its colour.
#pragma once

#include <array>
#include <span>

#include "core/cells/layout.h"

namespace warpstep {

using Rgb = std::array<float, 3>;

struct ColourScale {
  const char* name;
  std::array<Rgb, 5> stops;
  bool is_centred = false;  ///< Zero is the middle stop.

  /// `along` runs from 0 to 1. It matches cells.glsl.
  Rgb at(float along) const;
};
std::span<const ColourScale> colour_scales();

/// Where on a scale a value lies. Cells that are all alike take the middle, unless they are zeros, so that a filled
/// buffer does not look like a cleared one. It matches cells.glsl.
float value_along(long double value, long double least, long double greatest);

/// Where on a centred scale a difference lies that is `share` of the largest. Even the least is well off the middle.
float difference_along(double share);

/// The value that gives a channel of an image its full strength, where `greatest` is the greatest in the image.
float full_intensity(const CellGrid& grid, float greatest);

}  // namespace warpstep
