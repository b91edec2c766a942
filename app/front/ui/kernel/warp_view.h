// One warp, stepped by source line: its lanes' variables, its block's other warps, and memory as it then is.
#pragma once

#include "front/ui/host/source_panel.h"
#include "front/ui/kernel/launch_view.h"
#include "front/ui/kernel/warp_transport.h"

namespace warpstep::ui {

/// For one launch.
class WarpView {
 public:
  void go_to(const replay::Seek& seek) { seek_ = seek; }
  void draw(const Painter& painter, Rect area, LaunchView& inside);
  bool is_playing() const { return transport_.is_playing(); }
  void leave() { transport_.pause(); }

 private:
  using Reply = session::LatestTask<replay::Seek, replay::WarpMoment>::Reply;

  /// Takes in the latest reply, and returns where the learner is.
  WarpTransport::Position follow(LaunchView& inside);
  void draw_words(const Painter& painter, Rect area, const LaunchView& inside, bool is_settled) const;
  void draw_lanes(const Painter& painter, Rect area, LaunchView& inside);
  void draw_access(const Painter& painter, Rect header, Rect area, const LaunchView& inside);
  void draw_buffers(const Painter& painter, Rect area, LaunchView& inside);

  replay::Seek seek_;
  std::shared_ptr<const Reply> reply_;
  const replay::WarpMoment* moment_ = nullptr;  ///< In `reply_`, unless that has a problem.
  replay::Images images_;                       ///< Its own, but the same pointers as before where nothing changed.
  std::shared_ptr<const replay::Uses> step_uses_;
  int frames_since_move_ = 0;
  std::shared_ptr<const replay::Outline> outline_;

  std::optional<std::uint32_t> pointed_thread_;
  bool points_by_keys_ = false;
  std::shared_ptr<const replay::UserMap> users_;  ///< Of the cell that is pointed at.
  bool shows_access_ = false;
  std::size_t access_ = 0;
  float lanes_share_ = 0.31F;

  SourcePanel source_;
  WarpTransport transport_;
};

}  // namespace warpstep::ui
