// Where two results of one launch differ.
#pragma once

#include "core/replay/cell_use.h"

namespace warpstep::replay {

/// By allocation; only those that differ. Runs are in bytes.
using Differences = std::map<RegionId, std::shared_ptr<const Runs>>;

/// Compares the buffers that both have.
Differences compare(const Images& left, const Images& right);

/// `now`, with the pointer from `before` for each buffer that is the same in both.
Images keep_unchanged(const Images& before, Images now);

/// How many cells of this size have a byte in the runs.
std::uint64_t cells_in(const Runs& runs, std::uint64_t cell_size);

}  // namespace warpstep::replay
