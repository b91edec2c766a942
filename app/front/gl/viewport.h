// Which part of a matrix a picture shows.
#pragma once

#include <cstdint>

namespace warpstep::gl {

struct Viewport {
  int width = 1;  ///< In pixels.
  int height = 1;
  double left = 0;  ///< In cells.
  double top = 0;
  double cell_width = 1;  ///< In pixels.
  double cell_height = 1;
  std::uint64_t columns = 1;

  bool operator==(const Viewport&) const = default;
};

}  // namespace warpstep::gl
