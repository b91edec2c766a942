// Builds the masks of large buffers, eight bytes at a time.
#pragma once

#include <array>
#include <cwchar>

#include "core/model/contents.h"

namespace warpstep {

/// The mask of `size` bytes. `eight_at(offset)` gives the bits of eight whole bytes, and `is_written(offset)` answers
/// for those that are left over. A uniform mask takes no memory.
WrittenMask mask_by_eights(std::uint64_t size, const auto& eight_at, const auto& is_written) {
  if (size == 0) return {};
  const std::uint64_t whole = size / 8;
  const bool first_written = is_written(0);
  const std::uint8_t uniform = first_written ? 0xFF : 0;
  std::uint64_t alike = 0;
  while (alike < whole && eight_at(alike * 8) == uniform) ++alike;
  unsigned rest = 0;
  for (std::uint64_t at = whole * 8; at < size; ++at) rest |= (is_written(at) ? 1U : 0U) << (at % 8);
  if (alike == whole && rest == unsigned{uniform} >> (8 - size % 8)) return {first_written};

  WrittenMask mask{.bits = Bytes((size + 7) / 8, uniform)};
  for (std::uint64_t i = alike; i < whole; ++i) mask.bits[i] = eight_at(i * 8);
  if (size % 8 != 0) mask.bits.back() = rest;
  return mask;
}

/// The bits of eight bytes, of whose two words `is_written(word)` decides.
std::uint8_t bits_of_words(const std::uint8_t* bytes, const auto& is_written) {
  std::array<std::uint32_t, 2> words{};
  std::memcpy(words.data(), bytes, sizeof words);
  return (is_written(words[0]) ? 0x0F : 0) | (is_written(words[1]) ? 0xF0 : 0);
}

/// How many of the aligned words come before the first that is `wanted`.
inline std::uint64_t words_before(std::uint32_t wanted, const std::uint8_t* bytes, std::uint64_t words) {
  static_assert(sizeof(wchar_t) == sizeof wanted, "the C library's search uses vector instructions");
  const auto* first = reinterpret_cast<const wchar_t*>(bytes);
  const wchar_t* found = std::wmemchr(first, static_cast<wchar_t>(wanted), words);
  return found == nullptr ? words : found - first;
}

}  // namespace warpstep
