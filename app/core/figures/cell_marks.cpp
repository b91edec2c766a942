#include "core/figures/cell_marks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/cells/shape.h"

namespace warpstep::figures {
namespace {

/// Far enough for any index that means something, and near enough that a sum of two cannot overflow.
constexpr std::int64_t farthest = std::int64_t{1} << 61;

std::int64_t cell_at(std::int64_t offset, std::int64_t size) {
  return (offset < 0 ? offset - size + 1 : offset) / size;
}

void widen(std::optional<CellRun>& run, CellRun more) {
  run = run ? CellRun{std::min(run->first, more.first), std::max(run->last, more.last)} : more;
}

std::string text_of(CellRun run) {
  return run.first == run.last ? fmt::format("[{}]", run.first) : fmt::format("[{}] to [{}]", run.first, run.last);
}

}  // namespace

CellMarks mark_cells(const Finding& finding, const Region& buffer) {
  const auto size = static_cast<std::int64_t>(buffer.type->innermost().size);
  const auto count = static_cast<std::int64_t>(cell_count(buffer));
  std::vector<CellRun> runs;
  for (const MarkedBytes& bytes : finding.cells) {
    if (bytes.region != buffer.id || bytes.size == 0) continue;
    const std::int64_t offset = std::clamp(bytes.offset, -farthest, farthest);
    const auto length = static_cast<std::int64_t>(std::min<std::uint64_t>(bytes.size, farthest));
    runs.push_back({cell_at(offset, size), cell_at(offset + length - 1, size)});
  }
  std::ranges::sort(runs, {}, &CellRun::first);

  CellMarks marks{finding.severity};
  for (const CellRun run : runs) {
    if (run.first < 0) widen(marks.before, {run.first, std::min<std::int64_t>(run.last, -1)});
    if (run.last >= count) widen(marks.after, {std::max(run.first, count), run.last});
    const CellRun part{std::max<std::int64_t>(run.first, 0), std::min(run.last, count - 1)};
    if (part.first > part.last) continue;
    if (!marks.inside.empty() && part.first <= marks.inside.back().last + 1) {
      marks.inside.back().last = std::max(marks.inside.back().last, part.last);
    } else {
      marks.inside.push_back(part);
    }
  }
  return marks;
}

std::string describe(const CellMarks& marks) {
  std::vector<std::string> parts;
  if (marks.before) parts.push_back(text_of(*marks.before) + ": before the start");
  if (!marks.inside.empty()) {
    std::int64_t others = 0;
    for (std::size_t i = 1; i < marks.inside.size(); ++i) others += marks.inside[i].last - marks.inside[i].first + 1;
    parts.push_back(text_of(marks.inside[0]) + (others > 0 ? fmt::format(" and {} more", others) : ""));
  }
  if (marks.after) parts.push_back(text_of(*marks.after) + ": past the end");
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace warpstep::figures
