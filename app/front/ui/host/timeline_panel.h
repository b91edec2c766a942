// A run as a lane for the host and one for each stream, beside the controls that move through it.
#pragma once

#include "core/base/latest_task.h"
#include "front/ui/streams/streams_view.h"

namespace warpstep::ui {

class TimelinePanel {
 public:
  explicit TimelinePanel(TaskPool& pool);

  /// Cuts what it needs from the bottom of `area`. The streams view is part of it.
  void draw(const Painter& outer, Rect& area, RunView& run);

 private:
  /// A run, as far as it had come. The state keeps alive what a chart points to.
  struct Extent {
    int run = 0;
    std::size_t steps = 0;
    std::shared_ptr<const State> state;

    bool operator==(const Extent& other) const { return run == other.run && steps == other.steps; }
  };

  void prepare(const RunView& run);

  Extent extent_;
  /// Of this run, but it may lack the latest steps.
  std::shared_ptr<const StreamChart> chart_ = std::make_shared<const StreamChart>();
  LatestTask<Extent, StreamChart> charter_;
  bool shows_streams_ = false;
  float height_ = 0;
  StreamsView view_;
};

}  // namespace warpstep::ui
