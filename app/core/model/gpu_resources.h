// What a GPU has to share out among blocks.
#pragma once

#include <cstdint>

namespace warpstep {

struct GpuResources {
  int major = 0;  ///< Of its compute capability.
  int minor = 0;
  std::uint32_t multiprocessors = 0;
  /// The most that one multiprocessor holds.
  std::uint32_t threads = 0;
  std::uint32_t blocks = 0;
  std::uint32_t registers = 0;
  std::uint32_t shared_bytes = 0;

  std::uint32_t shared_per_block = 0;  ///< The most that a kernel may ask for.
  std::uint32_t reserved_shared = 0;   ///< What the driver adds to each block's.
  double peak_bytes_per_second = 0;    ///< Of its memory; 0 when it is not known.
};

/// An H100's. The simulator has no speed to give.
constexpr GpuResources simulated_gpu = {.major = 9,
                                        .minor = 0,
                                        .multiprocessors = 132,
                                        .threads = 2048,
                                        .blocks = 32,
                                        .registers = 65536,
                                        .shared_bytes = 228 << 10,
                                        .shared_per_block = 227 << 10,
                                        .reserved_shared = 1 << 10};

}  // namespace warpstep
