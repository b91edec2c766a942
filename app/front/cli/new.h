// warpstep new
#pragma once

#include <string>

#include "live/os/installation.h"

namespace warpstep::cli {

struct NewOptions {
  std::string folder;
};
int new_command(const NewOptions& options, const toolchain::Installation& installation);

}  // namespace warpstep::cli
