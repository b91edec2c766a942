// What to do about a compiler's message, where Warpstep knows better than the compiler says.
#pragma once

#include "model/program.h"

namespace warpstep::toolchain {

/// Empty when there is nothing to add.
std::string advice_for(const CompilerMessage& message, const Sources& sources, int cuda_major);

}  // namespace warpstep::toolchain
