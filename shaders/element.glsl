// Reads a buffer's elements. It is put in front of each fragment shader.
//
// A texture holds the buffer's raw bytes, four to a texel, in rows that have nothing to do with the matrix's own. So
// neither a new shape nor a new element type needs a new copy.
uniform usampler2D bytes;
uniform usampler2D written_bits;  // A bit for each byte.
uniform uint written_bit_count;
uniform bool rest_written;
uniform uint element_count;
uniform uint element_size;
uniform int element_class;  // 0 unsigned, 1 signed, 2 floating

uint word_at(usampler2D from, uint index) {
  uint width = uint(textureSize(from, 0).x);
  return texelFetch(from, ivec2(index % width, index / width), 0).r;
}

bool is_written(uint element) {
  uint bit = element * element_size;
  return bit < written_bit_count ? ((word_at(written_bits, bit / 32u) >> (bit % 32u)) & 1u) != 0u : rest_written;
}

// GLSL 3.30 has no double, so one is narrowed by hand. Too large a value becomes infinity, and NaN stays NaN.
uint narrow_double(uint low, uint high) {
  uint sign_bit = high & 0x80000000u;
  int exponent = int((high >> 20) & 0x7FFu) - 1023 + 127;
  uint fraction = ((high & 0xFFFFFu) << 3) | (low >> 29);
  if (exponent == 1151 && ((high & 0xFFFFFu) | low) != 0u) return 0x7FC00000u;
  if (exponent >= 255) return sign_bit | 0x7F800000u;
  return exponent <= 0 ? sign_bit : sign_bit | (uint(exponent) << 23) | fraction;
}

// The element as the bits of a float, since a driver may assume that no float is NaN.
uint element_bits(uint element) {
  uint offset = element * element_size;
  uint low = word_at(bytes, offset / 4u);
  if (element_size == 8u) {
    uint high = word_at(bytes, offset / 4u + 1u);
    if (element_class == 2) return narrow_double(low, high);
    bool negative = element_class == 1 && high >= 0x80000000u;
    return floatBitsToUint(negative ? -(float(~high) * 4294967296.0 + float(~low) + 1.0)
                                    : float(high) * 4294967296.0 + float(low));
  }
  if (element_class == 2) return low;
  uint unused = 32u - 8u * element_size;
  low = (low >> (8u * (offset % 4u))) << unused;
  return floatBitsToUint(element_class == 1 ? float(int(low) >> unused) : float(low >> unused));
}

bool is_nan(uint bits) { return (bits & 0x7FFFFFFFu) > 0x7F800000u; }
bool is_finite(uint bits) { return (bits & 0x7FFFFFFFu) < 0x7F800000u; }
