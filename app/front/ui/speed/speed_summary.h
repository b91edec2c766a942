// What the counts of one launch come to: the worst line, the occupancy, and the time on a GPU.
#pragma once

#include "core/session/speed_study.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

/// All that is known so far of one launch's speed. It is good for one frame.
struct LaunchSpeed {
  session::StudiedProgram program;
  const Launch& launch;
  session::Study<session::Counted> counts;
  session::Study<session::Placed> placed;
  session::Study<speed::Times> times;

  std::optional<double> seconds() const;
  /// Empty until the count is whole.
  std::optional<std::uint64_t> bytes() const;
  /// Why it cannot be timed or was not, as a clause. Empty when it has a time, or when it may be given one.
  std::string why_untimed() const;
};

/// Returns whether its button for the time was clicked.
bool draw_speed_summary(const Painter& painter, Rect area, const LaunchSpeed& speed, const Button& timing);

}  // namespace warpstep::ui
