#include "core/simulator/print_conversion.h"

#include <cstdio>

#include "core/simulator/caller.h"

namespace warpstep::simulator {

PrintConversion::PrintConversion(std::string_view specification) : written_(specification) {
  std::string_view rest = specification.substr(1);
  const auto take = [&](std::string_view bytes) {
    const std::string_view taken = rest.substr(0, rest.find_first_not_of(bytes));
    rest.remove_prefix(taken.size());
    return taken;
  };
  const auto take_number = [&] {
    int number = 0;
    for (const char digit : take("0123456789")) number = std::min<int>(10 * number + (digit - '0'), max_text);
    return number;
  };
  flags_ = take("-+ #0");
  width_ = take_number();
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    precision_ = take_number();
  }
  length_ = take("hl");
  is_well_formed_ = rest.size() == 1 && (length_.size() < 2 || length_ == "ll");
}

std::string PrintConversion::by_library(std::string_view ending, auto value) const {
  const std::string format = "%" + flags_ + "*.*" + std::string(ending);
  std::string text(std::max(std::snprintf(nullptr, 0, format.c_str(), width_, precision_, value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), width_, precision_, value);
  return text;
}

std::string PrintConversion::padded(std::string text) const {
  const std::size_t spaces = std::max<std::size_t>(width_, text.size()) - text.size();
  return text.insert(flags_.find('-') != std::string::npos ? text.size() : 0, spaces, ' ');
}

std::string PrintConversion::of_bits(std::uint64_t bits) const {
  if (!is_well_formed_) return written_;
  const std::string letter(1, written_.back());
  if (letter == "c") return padded(std::string(1, static_cast<char>(bits)));
  if (letter == "p") {
    if (bits == 0) return padded("(nil)");
    PrintConversion hexadecimal = *this;
    hexadecimal.flags_ += '#';
    return hexadecimal.by_library("lx", bits);
  }
  if (letter.find_first_of("diouxX") == std::string::npos) return by_library(letter, std::bit_cast<double>(bits));
  return length_.starts_with('l') ? by_library("l" + letter, bits)
                                  : by_library(length_ + letter, static_cast<std::uint32_t>(bits));
}

std::string PrintConversion::of_text(std::string_view text) const {
  return is_well_formed_ ? padded(std::string(precision_ < 0 ? text : text.substr(0, precision_))) : written_;
}

}  // namespace warpstep::simulator
