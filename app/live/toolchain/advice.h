// What to do about a compiler's message, where Warpstep knows better than the compiler says.
#pragma once

#include "core/model/program.h"

namespace warpstep::toolchain {

/// Empty when there is nothing to add.
std::string advice_for(const CompilerMessage& message, const Sources& sources, int cuda_major);

/// For a program that did not compile. Puts first a message for each line that has a character such as a curly quote.
void name_lookalikes(Program& program);

}  // namespace warpstep::toolchain
