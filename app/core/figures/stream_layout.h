// Where a run's work stands: along the steps, for the timeline, and by its order, for the streams view.
#pragma once

#include "core/narration/stream_order.h"

namespace warpstep::figures {

using narration::ItemId;
using narration::no_item;

/// The work that one step put in a row. It lasts until the host has waited for it, or the next begins.
struct StepBar {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  ItemId item = no_item;  ///< The one that it is drawn as: a failure before a kernel, and a kernel before the rest.
  std::uint32_t count = 1;
  bool has_conflict = false;
};

struct StepRow {
  struct Ran {
    std::uint32_t step = 0;
    bool has_faulted = false;
  };

  std::string name;
  std::vector<StepBar> bars;
  std::vector<ItemId> events;  ///< For each step that has any, its first record of an event or wait for one.
  std::vector<ItemId> waits;   ///< The host's, that ended work in this row; one for a step.
  std::vector<Ran> kernels;    ///< Where their results arrived.
  /// Those of the above that went wrong, which are drawn even where most are left out.
  std::vector<StepBar> failed_bars;
  std::vector<StepBar> conflicts;
  std::vector<Ran> faults;
};

/// A row for each stream. Past `max_rows`, unused streams are left out, and then the last row holds all the rest.
std::vector<StepRow> lay_out_steps(const narration::StreamOrder& order, const Steps& steps, std::size_t max_rows);

enum class Engines : std::uint8_t { unlimited, one_each_way };

/// Each item as early as its dependencies allow, and the copy engines. A piece of work is one unit wide.
struct OrderLayout {
  struct Span {
    double left = 0;
    double right = 0;
  };

  /// By item. Within a lane they are in order and apart. A wait of the host's starts where the one before it ended.
  std::vector<Span> spans;
  double width = 0;
  std::size_t most_at_once = 0;  ///< Pieces of work that stand above one another.
};

OrderLayout lay_out_order(const narration::StreamOrder& order, Engines engines);

/// All that is drawn from a record's calls. It points into the steps that it was made from.
struct StreamChart {
  static constexpr std::size_t max_rows = 5;

  StreamChart() : StreamChart({}, {}) {}
  StreamChart(const Sources& sources, const Steps& steps);

  narration::StreamOrder order;
  std::vector<StepRow> rows;
  std::vector<StepRow> folded;  ///< All streams in one row.
  OrderLayout earliest;
  OrderLayout in_turns;
  std::size_t step_count = 0;
  std::vector<std::size_t> calling_steps;
  std::vector<std::size_t> failing_steps;  ///< One of their calls failed.
};

}  // namespace warpstep::figures
