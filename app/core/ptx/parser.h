// From the PTX in an executable to one module.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/ptx/lexer.h"
#include "core/ptx/module.h"

namespace warpstep::ptx {

/// Throws ParseError. Opcodes are not judged here: an unknown one is the simulator's to report, if it ever runs.
Module parse(std::string_view text, Detail detail = Detail::code);

/// The text between the quotes of a `.file`, in which a byte that is not ASCII is written in octal, as in C.
std::string unescaped(std::string_view text);

/// Parses each text. A name that is private to its file gets a suffix where another file has it too. nvlink has
/// accepted these files, so there is no conflict to report. Throws ParseError.
Module link(std::span<const std::string_view> texts, Detail detail = Detail::code);

/// Without the prefix that nvcc gives a `static` kernel or variable to make it unique among files.
std::string without_file_prefix(std::string_view symbol);

/// `wrapper` is the argument of __cudaRegisterFatBinary. There is one text for a file that was compiled whole, and one
/// for each file of a program that was linked with -rdc=true. Compressed PTX is left out.
std::vector<std::string_view> find_ptx(const void* wrapper);

}  // namespace warpstep::ptx
