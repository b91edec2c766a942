// One version of the bytes of a variable or an allocation.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/base/bytes.h"

namespace warpstep {

/// Which bytes of a buffer were ever written.
struct WrittenMask {
  bool rest_written = true;  ///< The answer for every byte past `bits`.
  Bytes bits;                ///< A bit a byte, lowest first.

  bool written(std::uint64_t offset) const {
    return offset / 8 < bits.size() ? ((bits[offset / 8] >> (offset % 8)) & 1U) != 0 : rest_written;
  }
  bool operator==(const WrittenMask&) const = default;
  void serialize(auto& io) { io(rest_written, bits); }

  /// Builds the mask of `size` bytes from a predicate on offsets. A uniform mask needs no bits.
  static WrittenMask from(std::uint64_t size, const auto& is_written) {
    WrittenMask mask;
    mask.bits.resize((size + 7) / 8);
    std::uint64_t count = 0;
    for (std::uint64_t first = 0; first < size; first += 8) {
      unsigned bits = 0;
      for (unsigned i = 0; i < 8 && first + i < size; ++i) {
        const unsigned bit = is_written(first + i) ? 1 : 0;
        bits |= bit << i;
        count += bit;
      }
      mask.bits[first / 8] = bits;
    }
    return count == 0 || count == size ? WrittenMask{.rest_written = count == size} : mask;
  }
};

/// Immutable once shared. Versions of one buffer share the pages that did not change.
struct Contents {
  static constexpr std::uint64_t page_size = std::uint64_t{64} << 10U;

  /// The bytes held on the host: a prefix of the buffer. All pages but the last are full.
  std::vector<std::shared_ptr<const Bytes>> pages;
  /// A copy in GPU memory owned by Warpstep's process, or 0. It covers `device_size` bytes.
  std::uint64_t device_copy = 0;
  std::uint64_t device_size = 0;
  WrittenMask mask;
  std::uint64_t device_mask = 0;  ///< A copy of the mask's bits beside `device_copy`, or 0.

  std::uint64_t host_size() const { return pages.empty() ? 0 : (pages.size() - 1) * page_size + pages.back()->size(); }
  /// False when part of the range is not held on the host.
  bool read(std::uint64_t offset, std::span<std::uint8_t> out) const;
  /// Up to eight bytes, zero-extended.
  std::optional<std::uint64_t> read_bits(std::uint64_t offset, std::uint64_t size) const;

  /// Splits `bytes` into pages.
  static Contents from(std::span<const std::uint8_t> bytes);
};

}  // namespace warpstep
