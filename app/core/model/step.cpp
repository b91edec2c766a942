#include "core/model/step.h"

#include <algorithm>

namespace warpstep {

const Region* Step::find(RegionId id) const {
  const auto found = std::ranges::find(regions, id, &Region::id);
  return found == regions.end() ? nullptr : &*found;
}

const Region* Step::region_at(Address address) const {
  const Region* freed = nullptr;
  for (const Region& region : regions) {
    if (!region.range.contains(address)) continue;
    if (region.life != Life::freed) return &region;
    freed = &region;
  }
  return freed;
}

}  // namespace warpstep
