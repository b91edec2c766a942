// From a place in device code to the learner's files.
#pragma once

#include "core/model/kernel_run.h"

namespace warpstep {

/// The innermost line that is the learner's; unknown when none is.
inline SourceLocation locate(const std::vector<DeviceLine>& trace, const Sources& sources) {
  for (const DeviceLine& place : trace) {
    if (const int file = sources.find(place.file); file >= 0 && place.line > 0) return {file, place.line};
  }
  return {};
}

}  // namespace warpstep
