// The flags that a program turns out to need, read from what the tools said about it.
#pragma once

#include "live/toolchain/flags.h"

namespace warpstep::toolchain {

/// Each adds to `flags`, and returns whether it did, so that the stage is worth running again.
/// `headers` are all that were included.
bool meet_compile_needs(std::string_view output, const std::vector<std::string>& headers, const Toolkit& toolkit,
                        Flags& flags, Folders& folders);
bool meet_link_needs(std::string_view output, const Toolkit& toolkit, Flags& flags);

}  // namespace warpstep::toolchain
