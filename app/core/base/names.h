// Linker names to the names that the learner wrote.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpstep {

/// "_Z3sumIfEvPT_" becomes "sum<float>": qualified, without return type or parameters. Other text is returned as it is.
std::string readable_name(const std::string& symbol);

/// FNV-1a. Stored keys and names of folders are made with it, so it must never change. It is too weak for a cache.
std::uint64_t stable_digest(std::string_view text);

}  // namespace warpstep
