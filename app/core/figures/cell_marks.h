// The cells of a buffer that a finding is about. Nothing here draws.
#pragma once

#include <optional>

#include "core/model/finding.h"
#include "core/model/step.h"

namespace warpstep::figures {

/// Both are in it.
struct CellRun {
  std::int64_t first = 0;
  std::int64_t last = 0;

  bool operator==(const CellRun&) const = default;
};

struct CellMarks {
  Severity severity = Severity::error;
  std::vector<CellRun> inside;    ///< In order, and apart from each other.
  std::optional<CellRun> before;  ///< From the least to the greatest index outside, on each side.
  std::optional<CellRun> after;

  bool empty() const { return inside.empty() && !before && !after; }
};

CellMarks mark_cells(const Finding& finding, const Region& buffer);

/// "[3] to [7]", "[250]: past the end"
std::string describe(const CellMarks& marks);

}  // namespace warpstep::figures
