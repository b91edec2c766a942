// Accesses outside all valid memory, one record for each instruction that made any.
#pragma once

#include <map>

#include "core/simulator/observer.h"

namespace warpstep::checks {

class Bounds : public simulator::Observer {
 public:
  void on_stray(simulator::Site site, bool fatal, const std::function<StrayAccess()>& describe) override {
    const auto [entry, is_new] = by_site_.try_emplace(site, strays_.size());
    if (is_new) return strays_.push_back(describe());
    ++strays_[entry->second].count;
    strays_[entry->second].fatal |= fatal;
  }

  /// In the order in which they first happened.
  const std::vector<StrayAccess>& strays() const { return strays_; }

 private:
  std::map<simulator::Site, std::size_t> by_site_;
  std::vector<StrayAccess> strays_;
};

}  // namespace warpstep::checks
