// The lesson folders that were opened lately or are trusted: to open one again, or to forget it.
#pragma once

#include "core/course/progress.h"
#include "front/ui/kit/painter.h"

namespace warpstep::ui {

class FoldersDialog {
 public:
  void open() {
    is_open_ = true;
    selected_ = 0;
  }
  bool is_open() const { return is_open_; }
  /// Returns the folder to open, if one was picked.
  std::optional<std::filesystem::path> draw(const Painter& painter, Rect area, course::Progress& progress);

 private:
  bool is_open_ = false;
  std::size_t selected_ = 0;
};

}  // namespace warpstep::ui
