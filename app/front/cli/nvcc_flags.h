// Tells nvcc's flags from Warpstep's own, so that an nvcc command line can be pasted as it is.
#pragma once

#include <string>
#include <vector>

namespace warpstep::cli {

/// Removes them from `words`, and returns them in their order. Throws UserError.
std::vector<std::string> take_nvcc_flags(std::vector<std::string>& words);

}  // namespace warpstep::cli
