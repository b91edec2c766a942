// Where the chapters and lessons of the home screen go.
#pragma once

#include "core/course/outline.h"
#include "core/figures/geometry.h"

namespace warpstep::figures {

/// Chapters are cards, side by side in as many rows as they need. A long one spreads its lessons over several columns.
struct CourseLayout {
  static constexpr float heading_height = 58;

  /// `room` is the height that it may fill. It takes more if it must.
  CourseLayout(const std::vector<course::Chapter>& course, float width, float room);

  /// The lesson that an arrow key leads to; `from` itself at an edge. One of `across` and `down` is 1 or -1.
  std::size_t neighbour(std::size_t from, int across, int down) const;

  std::vector<Rect> chapters;
  std::vector<Rect> lessons;       ///< By their indices in the list of lessons.
  std::vector<std::size_t> order;  ///< The lessons, chapter by chapter.
  float height = 0;
};

}  // namespace warpstep::figures
