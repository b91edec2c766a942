// A launch run in two orders that CUDA allows, with the two results side by side.
#pragma once

#include "front/ui/kernel/launch_view.h"
#include "front/ui/kit/prose.h"

namespace warpstep::ui {

/// For one launch.
class RacesView {
 public:
  void draw(const Painter& painter, Rect area, LaunchView& inside);

 private:
  /// `shown` is the schedule of the result on screen, or 0.
  void draw_choices(Column& column, std::size_t shown);

  std::optional<std::size_t> chosen_;  ///< Until then, the first that makes a difference.
};

}  // namespace warpstep::ui
