// A kernel's source, with the share of active lanes beside each line and its requests beneath.
#pragma once

#include "core/figures/shown_lines.h"
#include "core/session/speed_study.h"
#include "core/syntax/tokens.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

class SpeedTable {
 public:
  /// `id` tells two tables apart.
  explicit SpeedTable(const char* id) : id_(id) {}

  /// Scrolls to `chosen` when it changes. Returns what was clicked.
  std::optional<SpeedChoice> draw(const Painter& painter, Rect area, const std::shared_ptr<const Program>& program,
                                  const Launch& launch, const Study<Counted>& counts, SpeedChoice chosen);

 private:
  const ShownLines& lines_of(int file);
  void draw_code(const Painter& painter, Rect row, SourceLocation location, bool has_run);

  const char* id_;
  std::shared_ptr<const Program> program_;
  std::map<int, ShownLines> files_;
  SpeedChoice shown_;
  int frames_to_follow_ = 0;
};

/// Says how far the count is, or where it ended, at the right end of `room`, and cuts that from it.
void draw_count_state(const Painter& painter, Rect& room, const Study<Counted>& counts);

}  // namespace warpstep::ui
