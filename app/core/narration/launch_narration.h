// Words for what happens inside a launch.
#pragma once

#include "core/diagnosis/evidence.h"
#include "core/replay/cell_use.h"
#include "core/replay/moment.h"
#include "core/replay/regions.h"

namespace warpstep::narration {

/// "5", "(3, 4)": with as many coordinates as `shape` has.
std::string index_name(Dim3 shape, std::uint64_t number);
/// "thread (3, 4) of block (1, 0)"
std::string thread_name(const LaunchShape& shape, std::uint64_t block, std::uint32_t thread);

/// "`a[3]`, `a[7]`", "256 cells, from `a[0]` to `a[255]`"
std::string describe_cells(const Region& region, const replay::Runs& runs);
/// Whose names for the buffers are on screen.
enum class Naming : std::uint8_t { kernel, host };
/// A phrase for each buffer that has any of that kind.
std::vector<std::string> describe_uses(const replay::Regions& regions, const replay::Uses& uses, AccessKind kind,
                                       Naming naming = Naming::kernel);
replay::Uses uses_of(std::span<const replay::LaneAccess> accesses);

/// "an illegal address"; empty for a launch that finished.
std::string describe_end(simulator::End end, const std::string& detail);

struct MomentWords {
  std::string title;
  std::string detail;
};

MomentWords narrate(const replay::Regions& regions, const replay::WarpMoment& moment, std::uint64_t block,
                    std::uint32_t warp);

}  // namespace warpstep::narration
