// Two results of one launch as pairs of buffers, with the cells that differ lit if they are few.
#pragma once

#include "core/figures/cell_overlay.h"
#include "core/replay/differences.h"
#include "core/replay/regions.h"

namespace warpstep::figures {

struct NamedResult {
  const replay::Images& images;
  std::string name;
};

/// Pairs the buffers that differ; if none does, those that the launch wrote. The show points to `step`, which is
/// filled.
BufferShow twin_buffers(const Theme& theme, const replay::Regions& regions, const NamedResult& left,
                        const NamedResult& right, const replay::Differences& differences, Step& step);

}  // namespace warpstep::figures
