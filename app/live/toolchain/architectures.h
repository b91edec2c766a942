// One -arch in place of all that the user asked for.
#pragma once

#include <string>
#include <vector>

#include "live/toolchain/toolkit.h"

namespace warpstep::toolchain {

/// `requests` are the values of -arch and -gencode. The simulator needs PTX, and a replay needs the very PTX that the
/// GPU runs, so the oldest that the toolkit has is taken: its PTX runs on all the others. Empty for nvcc's default.
/// Throws UserError.
std::string choose_architecture(const std::vector<std::string>& requests, const Toolkit& toolkit);

/// The flags that make machine code for `device` (90 for sm_90) from the PTX of `chosen`, which is a result of
/// `choose_architecture`. Keeping that PTX keeps `__CUDA_ARCH__`, and the names of CUB's kernels, which hold it. Where
/// it cannot run on the device, the code is for `chosen`.
std::vector<std::string> target_words(const std::string& chosen, int device, const Toolkit& toolkit);

/// As in sm_75.
constexpr int oldest_architecture(int cuda_major) { return cuda_major >= 13 ? 75 : 50; }

}  // namespace warpstep::toolchain
