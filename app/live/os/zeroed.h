// Zeroed memory whose pages cost nothing until they are touched.
#pragma once

#include <cstdint>
#include <memory>

namespace warpstep {

struct FreeZeroed {
  std::uint64_t mapped_size = 0;  ///< 0 for a block of the C library's.
  void operator()(std::uint8_t* bytes) const;
};

using ZeroedBytes = std::unique_ptr<std::uint8_t, FreeZeroed>;

/// Null when there is none to be had.
ZeroedBytes make_zeroed(std::uint64_t size);

}  // namespace warpstep
