// Whether this machine has a GPU that can run programs.
#pragma once

#include <string>

namespace warpstep {

struct GpuProbe {
  bool available = false;
  std::string name;     ///< Of device 0.
  std::string problem;  ///< When there is none: why, and what to do.
};

}  // namespace warpstep
