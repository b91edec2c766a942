// Lights for the cells that threads read and wrote.
#pragma once

#include "core/figures/cell_overlay.h"
#include "core/replay/cell_use.h"
#include "core/replay/regions.h"

namespace warpstep::figures {

/// The lights point into `uses`, and keep it alive.
void add_lights(std::map<RegionId, CellOverlay>& overlays, const Theme& theme, const replay::Regions& regions,
                const std::shared_ptr<const replay::Uses>& uses);

}  // namespace warpstep::figures
