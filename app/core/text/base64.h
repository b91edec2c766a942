// Bytes as the text that a page or a notebook can hold.
#pragma once

#include <simdutf.h>

#include <string>

namespace warpstep {

inline std::string base64(std::string_view bytes) {
  std::string text(simdutf::base64_length_from_binary(bytes.size()), 0);
  simdutf::binary_to_base64(bytes.data(), bytes.size(), text.data());
  return text;
}

}  // namespace warpstep
