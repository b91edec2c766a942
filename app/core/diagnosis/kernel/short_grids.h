// Grids too small for their data. A launch that stops short is only a suspect, since a later one may do the rest.
#pragma once

#include <map>

#include "core/diagnosis/evidence.h"

namespace warpstep::diagnosis {

class Tails {
 public:
  /// For each launch that has run.
  void examine(const Evidence& evidence, const Launch& launch);

  /// The program has gone on to rely on `bytes` of `region`. Returns the finding, once, if they reach a tail.
  std::optional<Finding> convict(RegionId region, AddressRange bytes);
  /// Those that are left when the program ends.
  std::vector<Finding> remaining();

 private:
  struct Suspect {
    Coverage coverage;
    Finding finding;
  };

  std::map<RegionId, Suspect> suspects_;
};

}  // namespace warpstep::diagnosis
