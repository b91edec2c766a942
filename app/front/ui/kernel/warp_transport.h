// The controls that move through a warp's steps, and the steps themselves as a strip.
#pragma once

#include <chrono>

#include "core/replay/stepping.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

class WarpTransport {
 public:
  struct Position {
    std::uint64_t step = 0;
    bool is_last = false;
    bool is_settled = true;  ///< The moment of `step` is on screen.
    const replay::Outline* outline = nullptr;
  };

  /// Changes `seek` if the learner moves.
  void draw(const Painter& painter, Rect area, const Position& position, replay::Seek& seek);
  bool is_playing() const { return is_playing_; }
  void pause() { is_playing_ = false; }

 private:
  bool is_playing_ = false;
  std::chrono::steady_clock::time_point last_move_;
};

}  // namespace warpstep::ui
