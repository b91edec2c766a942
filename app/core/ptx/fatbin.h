// Finds the PTX in the container that nvcc embeds in an executable.
#pragma once

#include <string_view>
#include <vector>

namespace warpstep::ptx {

/// `wrapper` is the argument of __cudaRegisterFatBinary. There is one text for a file that was compiled whole, and one
/// for each file of a program that was linked with -rdc=true. Compressed PTX is left out.
std::vector<std::string_view> find_ptx(const void* wrapper);

}  // namespace warpstep::ptx
