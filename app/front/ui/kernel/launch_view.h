// What the views of a launch's inside share in one frame.
#pragma once

#include "core/session/inspector.h"
#include "front/ui/buffers/buffers_panel.h"
#include "front/ui/buffers/history_panel.h"

namespace warpstep::ui {

/// The thread that the learner is looking at.
struct Focus {
  std::uint64_t block = 0;
  std::uint32_t thread = 0;

  std::uint32_t warp() const { return thread / simulator::warp_size; }
  std::uint32_t lane() const { return thread % simulator::warp_size; }
  bool operator==(const Focus&) const = default;
};

struct LaunchView {
  RunView& scene;
  session::Inspector& inspector;
  const replay::Regions& regions;
  std::size_t step;  ///< In which the launch was made.
  Focus& focus;
  BuffersPanel& buffers;
  HistoryPanel& history;
  gl::Transfer transfer;
  /// Set by a view that wants the warp view to open at a moment.
  std::optional<Jump> jump;

  const Launch& launch() const { return regions.replay().launch(); }
  /// Opens the history of a cell of one of `regions`. Shared memory's goes up to `until`, as in replay::Cell.
  void ask_history(const CellRef& cell, std::uint64_t until = UINT64_MAX) const {
    const Region* region = regions.find(cell.region);
    if (region == nullptr) return;
    session::CellQuestion question{cell.region, cell.offset, cell.type->size, step, launch().number};
    if (region->space == Space::shared) {
      question.block = focus.block;
      question.until = until;
    }
    history.open(scene, question, *cell.type);
  }
  /// Empty for a buffer that is not one of `regions`.
  std::optional<replay::Cell> cell_at(const std::optional<CellRef>& cell) const {
    const Region* region = cell ? regions.find(cell->region) : nullptr;
    if (region == nullptr) return std::nullopt;
    return replay::Cell{{region->range.begin + cell->offset, cell->type->size}};
  }
};

}  // namespace warpstep::ui
