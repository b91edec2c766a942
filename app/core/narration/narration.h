// What a step did, in sentences made from what was observed.
#pragma once

#include "core/diagnosis/evidence.h"

namespace warpstep::narration {

struct Narration {
  std::string title;  ///< "Line 12 in `main`"
  std::vector<std::string> sentences;
};

/// Describes `evidence.now()`.
Narration narrate(const diagnosis::Evidence& evidence);

}  // namespace warpstep::narration
