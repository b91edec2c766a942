// Things that the learner must be told, such as a save that failed. Each stays until it is dismissed.
#pragma once

#include <deque>

#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

class Notices {
 public:
  /// Returns how many there were.
  std::size_t add(const std::vector<std::string>& texts);
  /// Cuts what the oldest needs from the top of `area`, and `gap` below that.
  void draw(const Painter& painter, Rect& area, float gap);

 private:
  std::deque<std::string> waiting_;
};

}  // namespace warpstep::ui
