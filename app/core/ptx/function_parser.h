// Kernels and device functions (11.2 Specifying Kernel Entry Points and Functions).
#pragma once

#include "core/ptx/lexer.h"
#include "core/ptx/module.h"

namespace warpstep::ptx {

/// From just after `.entry` or `.func` to the end of the body or the declaration.
Function parse_function(Lexer& lexer);

}  // namespace warpstep::ptx
