// One version of the bytes of a variable or an allocation.
#pragma once

#include <algorithm>
#include <cstdint>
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

/// A buffer and its mask in GPU memory that Warpstep's process owns. It keeps that memory alive.
class DeviceCopy {
 public:
  /// An OpenGL texture that the GPU may write to, for as long as this is held.
  using SharedTexture = std::shared_ptr<void>;

  virtual ~DeviceCopy() = default;
  virtual bool read(std::uint64_t offset, std::span<std::uint8_t> out) const = 0;
  /// Whether the mask's bits are there too.
  virtual bool has_mask() const = 0;
  /// Null when the GPU does not draw that texture. The result serves any copy.
  virtual SharedTexture share(unsigned texture) const = 0;
  /// Into textures of 32-bit texels, without passing through the host. `mask` is unused unless it has one.
  virtual bool copy_to(const SharedTexture& cells, const SharedTexture& mask, std::uint64_t row_size) const = 0;
};

/// Immutable once shared. Versions of one buffer share the pages that did not change.
struct Contents {
  static constexpr std::uint64_t page_size = std::uint64_t{64} << 10U;

  /// The bytes held on the host: a prefix of the buffer. All pages but the last are full.
  std::vector<std::shared_ptr<const Bytes>> pages;
  std::shared_ptr<const DeviceCopy> device_copy;  ///< Of `device_size` bytes, or null.
  std::uint64_t device_size = 0;
  WrittenMask mask;

  std::uint64_t host_size() const { return pages.empty() ? 0 : (pages.size() - 1) * page_size + pages.back()->size(); }
  std::uint64_t recorded_size() const { return std::max(host_size(), device_size); }
  /// False when part of the range is not held on the host.
  bool read(std::uint64_t offset, std::span<std::uint8_t> out) const;
  /// As `read`, and from the GPU what only that holds, which is slow.
  bool fetch(std::uint64_t offset, std::span<std::uint8_t> out) const {
    return read(offset, out) || (offset + out.size() <= device_size && device_copy->read(offset, out));
  }
  /// Up to eight bytes, zero-extended.
  std::optional<std::uint64_t> read_bits(std::uint64_t offset, std::uint64_t size) const;

  /// Splits `bytes` into pages.
  static Contents from(std::span<const std::uint8_t> bytes);
};

}  // namespace warpstep
