// warpstep handout
#pragma once

#include "front/cli/commands.h"

namespace warpstep::cli {

/// The last of the targets is the file to write.
struct HandoutOptions : TargetOptions {
  bool solution = false;
  double timeout = default_timeout;
};
int handout_command(const HandoutOptions& options, const toolchain::Installation& installation);

}  // namespace warpstep::cli
