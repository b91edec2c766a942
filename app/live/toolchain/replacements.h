// What older courses and books use that CUDA no longer has, and what to write instead.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace warpstep::toolchain {

enum class Change : std::uint8_t { name, member, signature };

struct Replacement {
  std::string_view name;
  std::string_view code;  ///< What does the same today, if anything is needed. The tests compile each.
  std::string_view remark;
  int since = 13;  ///< The major version that made the change, or 0 where that does not matter.
  Change change = Change::name;
  std::string_view owner;  ///< For a member, its struct.
};

std::span<const Replacement> replacements();

std::string describe(const Replacement& replacement);

}  // namespace warpstep::toolchain
