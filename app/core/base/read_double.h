// std::from_chars for doubles, which Emscripten's C++ library lacks.
#pragma once

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>

namespace warpstep {

inline std::from_chars_result read_double(const char* first, const char* last, double& value) {
#ifdef __EMSCRIPTEN__
  // strtod also takes leading space, a plus sign and hexadecimal. There is only the "C" locale here.
  std::string text(first, last);
  text.resize(std::min(text.size(), text.find_first_of("xX \t\n\v\f\r")));
  char* end = nullptr;
  errno = 0;
  const double read = std::strtod(text.c_str(), &end);
  const auto length = end - text.c_str();
  if (length == 0 || text.starts_with('+')) return {first, std::errc::invalid_argument};
  if (errno == ERANGE && (read == 0 || std::isinf(read))) return {first + length, std::errc::result_out_of_range};
  value = read;
  return {first + length, std::errc()};
#else
  return std::from_chars(first, last, value);
#endif
}

}  // namespace warpstep
