// Barriers and warp operations that not all of their threads came to, one record for each instruction and kind.
#pragma once

#include <set>

#include "core/simulator/observer.h"

namespace warpstep::checks {

class Divergences : public simulator::Observer {
 public:
  void on_divergence(simulator::Site site, DivergenceKind kind, const std::function<Divergence()>& describe) override {
    if (seen_.emplace(site, kind).second) found_.push_back(describe());
  }

  /// In the order in which they first happened.
  const std::vector<Divergence>& found() const { return found_; }

 private:
  std::set<std::pair<simulator::Site, DivergenceKind>> seen_;
  std::vector<Divergence> found_;
};

}  // namespace warpstep::checks
