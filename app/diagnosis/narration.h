// What a step did, in sentences made from what was observed.
#pragma once

#include "diagnosis/evidence.h"

namespace warpstep::diagnosis {

struct Narration {
  std::string title;  ///< "Line 12 in `main`"
  std::vector<std::string> sentences;
};

/// Describes `evidence.now()`.
Narration narrate(const Evidence& evidence);

}  // namespace warpstep::diagnosis
