// Lights for the cells that threads read and wrote.
#include "core/figures/cell_overlay.h"

namespace warpstep::figures {

void add_lights(std::map<RegionId, CellOverlay>& overlays, const Theme& theme, const replay::Regions& regions,
                const std::shared_ptr<const replay::Uses>& uses) {
  for (const Region& region : regions.all()) {
    const auto use = uses->find(region.range.begin);
    if (use == uses->end()) continue;
    std::vector<CellLight>& lights = overlays[region.id].lights;
    if (!use->second.reads.empty()) lights.push_back({"read", theme.read, {uses, &use->second.reads}});
    if (!use->second.writes.empty()) lights.push_back({"written", theme.written, {uses, &use->second.writes}});
  }
}

}  // namespace warpstep::figures
