#include "core/checks/bounds.h"

namespace warpstep::checks {

void Bounds::on_stray(simulator::Site site, bool fatal, const std::function<StrayAccess()>& describe) {
  const auto [entry, is_new] = by_site_.try_emplace(site, strays_.size());
  if (is_new) {
    strays_.push_back(describe());
    return;
  }
  StrayAccess& stray = strays_[entry->second];
  ++stray.count;
  stray.fatal |= fatal;
}

}  // namespace warpstep::checks
