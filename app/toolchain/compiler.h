// From a source file to a program that can be stepped.
#pragma once

#include <stop_token>

#include "model/program.h"
#include "toolchain/installation.h"

namespace warpstep::toolchain {

/// Throws UserError when the file cannot be read, or is plainly no source file.
SourceFile read_source(const std::filesystem::path& source);

/// Looks in the installation's cache of lessons and then in the user's, and compiles into the user's if it must.
/// A compile error is in the result. A missing file, nvcc or cache folder throws UserError.
Program compile(const std::filesystem::path& source, const Installation& installation,
                const std::stop_token& stop = {});

}  // namespace warpstep::toolchain
