// Text as editors save it.
#pragma once

#include <string>
#include <string_view>

namespace warpstep::testing {

inline std::string with_all(std::string text, std::string_view old, std::string_view with) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size())
    text.replace(at, old.size(), with);
  return text;
}

/// Of Latin-1, as Notepad's "Unicode" does it.
inline std::string as_notepad(std::string text, bool is_big_endian = false) {
  std::string wide = is_big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char byte : with_all(std::move(text), "\n", "\r\n"))
    wide += is_big_endian ? std::string{'\0', byte} : std::string{byte, '\0'};
  return wide;
}

}  // namespace warpstep::testing
