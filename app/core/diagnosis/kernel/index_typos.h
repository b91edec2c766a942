// Slips of the pen in a launch's shape or in a kernel's index. They are no findings, but they explain one.
#pragma once

#include "core/diagnosis/evidence.h"

namespace warpstep::diagnosis {

struct IndexTypo {
  Related place;
  Advice advice;
  std::string fix;

  /// Makes it the cause, if a wrong index or shape leads to findings of that kind.
  void explain(Finding& finding) const;
};

std::optional<IndexTypo> find_index_typo(const Evidence& evidence, const Launch& launch);

}  // namespace warpstep::diagnosis
