// One -arch in place of all that the user asked for.
#pragma once

#include <string>
#include <vector>

#include "toolchain/toolkit.h"

namespace warpstep::toolchain {

/// `requests` are the values of -arch and -gencode. The simulator needs PTX, and a replay needs the very PTX that the
/// GPU runs, so the oldest that the toolkit has is taken: its PTX runs on all the others. Empty for nvcc's default.
/// Throws UserError.
std::string choose_architecture(const std::vector<std::string>& requests, const Toolkit& toolkit);

/// As in sm_75.
constexpr int oldest_architecture(int cuda_major) { return cuda_major >= 13 ? 75 : 50; }

}  // namespace warpstep::toolchain
