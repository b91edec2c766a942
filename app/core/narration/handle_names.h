// What the learner calls a stream or an event.
#pragma once

#include "core/model/step.h"

namespace warpstep::narration {

struct Handle {
  Address value = 0;
  const Call* creation = nullptr;
  std::size_t step = 0;  ///< Of its first use, by when it has reached its own variable; until then, of its creation.
  bool is_used = false;

  void use(std::size_t at) {
    if (!is_used) step = at;
    is_used = true;
  }
};

/// For each, the variable that holds it; failing that, what its creation was given; failing that, `unknown`.
std::vector<std::string> name_handles(const Sources& sources, const Steps& steps, const std::vector<Handle>& handles,
                                      const std::string& unknown);

}  // namespace warpstep::narration
