// Compilers cannot read UTF-16, and the learner's headers must not be changed, so the compilers get decoded copies.
#pragma once

#include "live/toolchain/nvcc.h"

namespace warpstep::toolchain {

/// Whether it is a text file that a compiler must be given decoded.
bool needs_decoding(const std::filesystem::path& file);

/// Makes the job's links, which lead to copies of its local headers. An #include looks beside its own file first, so
/// all are copied: those in `seen`, by compiled name, and any file that a directive names, in a source or in a copy.
void link_to_header_copies(const Job& job, const std::filesystem::path& build_folder, std::vector<std::string> seen);

}  // namespace warpstep::toolchain
