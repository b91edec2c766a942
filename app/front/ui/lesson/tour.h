// A short tour of the program screen, for a first run.
#pragma once

#include "front/ui/kit/painter.h"

namespace warpstep::ui {

/// Where the panels are. One that is empty is left out of the tour.
struct TourStops {
  Rect source;
  Rect memory;
  Rect buffers;
  Rect words;  ///< The lesson's text.
  Rect timeline;
  Rect tabs;
};

class Tour {
 public:
  /// Call it after the panels, in each frame until it returns true: the tour has then ended or been skipped, and the
  /// next call starts it again.
  bool draw(const Painter& painter, Rect area, const TourStops& stops);

 private:
  std::size_t stop_ = 0;
};

}  // namespace warpstep::ui
