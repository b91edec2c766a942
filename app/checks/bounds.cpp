#include "checks/bounds.h"

namespace warpstep::checks {

void Bounds::on_stray(const void* instruction, bool fatal, const std::function<StrayAccess()>& describe) {
  const auto [entry, is_new] = by_instruction_.try_emplace(instruction, strays_.size());
  if (is_new) {
    strays_.push_back(describe());
    return;
  }
  StrayAccess& stray = strays_[entry->second];
  ++stray.count;
  stray.fatal |= fatal;
}

}  // namespace warpstep::checks
