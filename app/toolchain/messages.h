// The compiler's output as messages tied to the learner's lines.
#pragma once

#include <string_view>

#include "model/program.h"

namespace warpstep::toolchain {

/// Reads the forms of nvcc's front end, of g++, of ptxas and of the linker. Each message appears once, though nvcc
/// compiles a file twice.
std::vector<CompilerMessage> parse_messages(std::string_view output, const Sources& sources);

}  // namespace warpstep::toolchain
