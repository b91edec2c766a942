// The run's work laid out by its order rather than by its steps, so that what may overlap stands above one another.
#pragma once

#include "core/figures/stream_layout.h"
#include "core/narration/narration.h"
#include "core/session/run_view.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

class StreamsView {
 public:
  /// What it takes of `room`.
  static float height(const StreamChart& chart, float room);
  /// `chart` may grow from call to call, but must be of one run.
  void draw(const Painter& painter, Rect area, RunView& run, const StreamChart& chart);
  /// The next frame shows the step's work.
  void look_again() { followed_.reset(); }

 private:
  /// The item that is pointed at or selected, and all that was worked out about it.
  struct Focus {
    ItemId item = no_item;
    std::size_t item_count = 0;
    std::vector<ItemId> overlapping;
    narration::Narration words;
  };
  struct Plot;

  void follow_step(const RunView& run, const StreamChart& chart);
  void select(ItemId id, RunView& run, const StreamChart& chart);
  void select_by_keys(const Plot& plot, RunView& run);
  void scroll(const Painter& painter, Plot& plot);
  void focus_on(ItemId id, const RunView& run, const StreamChart& chart);
  void draw_item(const Painter& painter, const Plot& plot, ItemId id, const RunView& run) const;
  void draw_plot(const Painter& painter, Rect area, RunView& run, const StreamChart& chart);
  void draw_words(const Painter& outer, Rect area, const StreamChart& chart) const;

  bool takes_turns_ = true;
  ItemId selected_ = no_item;
  ItemId seen_selected_ = no_item;  ///< In the last frame.
  ItemId to_reveal_ = no_item;
  std::optional<std::pair<std::size_t, bool>> followed_;  ///< The step, and whether the chart had reached it.
  Focus focus_;
  double left_ = 0;  ///< How far it is scrolled: in the layout's units, and in lanes.
  double top_ = 0;
};

}  // namespace warpstep::ui
