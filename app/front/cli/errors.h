// warpstep errors
#pragma once

#include <string>
#include <vector>

#include "live/os/installation.h"

namespace warpstep::cli {

/// Explains the code that fits the words best, and lists the others that fit. With no words, it lists all.
int errors_command(const std::vector<std::string>& words, const toolchain::Installation& installation);

}  // namespace warpstep::cli
