// The learner's place inside one launch: a thread, a step of its warp, and the launch being played.
#pragma once

#include "core/session/kernel_view.h"
#include "core/session/warp_cursor.h"

namespace warpstep::session {

struct OpenLaunch {
  std::shared_ptr<const Launch> launch;
  std::size_t step = 0;                  ///< In which it was made.
  std::unique_ptr<Inspector> inspector;  ///< Null when it has no capture.
  Focus focus;
  WarpCursor warp;
  std::shared_ptr<const replay::Survey> survey;   ///< Null until it is whole.
  std::optional<Inspector::Animation> animation;  ///< While it is played, or paused.
  std::shared_ptr<const replay::Frame> frame;     ///< That animation's latest.
  int animations = 0;
  std::optional<std::size_t> schedule;  ///< The one that was chosen to set against the usual order.

  /// Takes in the answers that `view` shows.
  void update(KernelView view, std::chrono::steady_clock::time_point now);
  /// Stops playing, and gives up unfinished work.
  void rest();

  bool is_animating() const { return animation && !inspector->is_animation_paused; }
  void toggle_animation();
  void end_animation();

  /// Each goes round at the end. `way` is -1, 0 or 1.
  void turn_block(int way);
  void turn_warp(int way);
  void turn_lane(int way);
  /// On the map of the grid, by a thread or by a block.
  void move_focus(int across, int down, bool by_block);
};

}  // namespace warpstep::session
