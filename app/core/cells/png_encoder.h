// Pixels to the bytes of a PNG file.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace warpstep {

/// The longest side that libpng, and so most viewers, will open.
constexpr std::uint64_t longest_png_side = 1'000'000;

/// The pixels are whole rows, with red in the lowest byte. Throws UserError.
std::string encode_png(std::span<const std::uint32_t> pixels, std::uint32_t width);

}  // namespace warpstep
