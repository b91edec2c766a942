// One conversion of a printf format, such as `%-8.3f`. It gives glibc's text whatever the C library is.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpstep::simulator {

class PrintConversion {
 public:
  /// `specification` goes from the percent sign to the letter, and has no `*`.
  explicit PrintConversion(std::string_view specification);

  /// For a number, a character or a pointer. A double is given by its bits.
  std::string of_bits(std::uint64_t bits) const;
  std::string of_text(std::string_view text) const;

 private:
  std::string by_library(std::string_view ending, auto value) const;
  std::string padded(std::string text) const;

  std::string written_;
  std::string flags_;
  int width_ = 0;
  int precision_ = -1;
  std::string length_;
  bool is_well_formed_ = false;
};

}  // namespace warpstep::simulator
