// Finds the PTX in the container that nvcc embeds in an executable.
#pragma once

#include <string_view>

namespace warpstep::ptx {

/// `wrapper` is the argument of __cudaRegisterFatBinary. Empty when there is no PTX, or only compressed PTX.
std::string_view find_ptx(const void* wrapper);

}  // namespace warpstep::ptx
