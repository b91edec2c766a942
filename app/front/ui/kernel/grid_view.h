// A whole launch: the map of its threads over its buffers, each lighting the other.
#pragma once

#include "front/ui/kernel/grid_map.h"
#include "front/ui/kernel/launch_view.h"
#include "front/ui/kit/prose.h"

namespace warpstep::ui {

/// For one launch.
class GridView {
 public:
  void draw(const Painter& painter, Rect area, LaunchView& inside);
  bool has_survey() const { return survey_ != nullptr; }
  /// Call when another view takes over.
  void leave(session::Inspector& inspector);

 private:
  /// Null while it is not playing.
  std::shared_ptr<const replay::Frame> play(const Painter& painter, Rect& header, LaunchView& inside);
  void move_by_keys(LaunchView& inside);
  void draw_map(const Painter& painter, Rect area, LaunchView& inside, std::uint64_t blocks_done);
  void draw_buffers(const Painter& painter, Rect area, LaunchView& inside);
  void draw_pointing(Column& column, const LaunchView& inside) const;

  GridMap map_;
  std::shared_ptr<const replay::Survey> survey_;  ///< Null until it is whole.

  std::shared_ptr<const replay::Frame> frame_;
  std::optional<session::Inspector::Animation> film_;
  int films_ = 0;
  bool shows_gpu_ = false;

  bool points_by_keys_ = false;
  std::optional<replay::Threads> threads_;     ///< That are pointed at.
  std::shared_ptr<const replay::Uses> cells_;  ///< Theirs.
  std::optional<CellRef> cell_;
  std::shared_ptr<const replay::UserMap> users_;
};

}  // namespace warpstep::ui
