// A whole launch: the map of its threads over its buffers, each lighting the other.
#pragma once

#include "front/ui/kernel/grid_map.h"
#include "front/ui/kernel/launch_view.h"
#include "front/ui/kit/prose.h"

namespace warpstep::ui {

/// For one launch.
class GridView {
 public:
  void draw(const Painter& painter, Rect area, LaunchView& view);

 private:
  void move_by_keys(LaunchView& view);
  void draw_map(const Painter& painter, Rect area, LaunchView& view, std::uint64_t blocks_done);
  void draw_buffers(const Painter& painter, Rect area, LaunchView& view);
  void draw_pointing(Column& column, const LaunchView& view) const;

  GridMap map_;
  bool shows_gpu_ = false;

  bool points_by_keys_ = false;
  std::optional<replay::Threads> threads_;     ///< That are pointed at.
  std::shared_ptr<const replay::Uses> cells_;  ///< Theirs.
  std::optional<CellRef> cell_;
  std::shared_ptr<const replay::UserMap> users_;
};

}  // namespace warpstep::ui
