// PTX text to a module.
#pragma once

#include <string_view>

#include "core/ptx/lexer.h"
#include "core/ptx/module.h"

namespace warpstep::ptx {

/// Throws ParseError. Opcodes are not judged here: an unknown one is the simulator's to report, if it ever runs.
Module parse(std::string_view text, Detail detail = Detail::code);

/// The text between the quotes of a `.file`, in which a byte that is not ASCII is written in octal, as in C.
std::string unescaped(std::string_view text);

}  // namespace warpstep::ptx
