// Joins the PTX of files that were compiled with -rdc=true, as nvlink joins their machine code.
#pragma once

#include <span>

#include "core/ptx/module.h"

namespace warpstep::ptx {

/// Parses each text. A name that is private to its file gets a suffix where another file has it too. nvlink has
/// accepted these files, so there is no conflict to report. Throws ParseError.
Module link(std::span<const std::string_view> texts, Detail detail = Detail::code);

/// Without the prefix that nvcc gives a `static` kernel or variable to make it unique among files.
std::string without_file_prefix(std::string_view symbol);

}  // namespace warpstep::ptx
