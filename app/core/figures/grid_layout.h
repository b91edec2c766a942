// Where each thread of a launch lies on a plane. Nothing here draws.
//
// A grid or a block with two dimensions keeps them, so that a guard's strip lies where it does in the buffers; the
// slices of a third are stacked. A flat block has a warp to a row, and a flat grid wraps.
#pragma once

#include <algorithm>
#include <optional>

#include "core/model/device.h"
#include "core/simulator/lanes.h"

namespace warpstep::figures {

class GridLayout {
 public:
  /// In threads from the top left.
  struct Place {
    std::uint64_t x = 0;
    std::uint64_t y = 0;
  };

  struct Thread {
    std::uint64_t block = 0;
    std::uint32_t thread = 0;
  };

  explicit GridLayout(const LaunchShape& shape) : blocks(shape.grid.count()), threads(shape.block.count()) {
    block_width = threads == shape.block.x ? std::min<std::uint64_t>(threads, simulator::warp_size) : shape.block.x;
    block_height = (threads - 1) / block_width + 1;
    columns = shape.grid.x;
    if (blocks == shape.grid.x) {
      const auto is_too_tall = [&] {
        return 5 * columns * block_width < 7 * ((blocks - 1) / columns + 1) * block_height;
      };
      for (columns = 1; columns < blocks && is_too_tall();) columns = std::min(blocks, 2 * columns);
    }
    rows = (blocks - 1) / columns + 1;
  }

  std::uint64_t width() const { return columns * block_width; }
  std::uint64_t height() const { return rows * block_height; }

  Place place_of(std::uint64_t block, std::uint32_t thread) const {
    return {block % columns * block_width + thread % block_width,
            block / columns * block_height + thread / block_width};
  }

  std::optional<Thread> thread_at(Place place) const {
    if (place.x >= width() || place.y >= height()) return std::nullopt;
    const Thread found{place.y / block_height * columns + place.x / block_width,
                       static_cast<std::uint32_t>(place.y % block_height * block_width + place.x % block_width)};
    return found.block < blocks && found.thread < threads ? std::optional(found) : std::nullopt;
  }

  std::uint64_t blocks;
  std::uint64_t threads;  ///< In a block.
  std::uint64_t block_width;
  std::uint64_t block_height;
  std::uint64_t columns;  ///< Of blocks.
  std::uint64_t rows;
};

}  // namespace warpstep::figures
