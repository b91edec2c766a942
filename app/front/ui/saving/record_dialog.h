// Asks where to save a recording of the run, and says how that went.
#pragma once

#include "core/session/recording_saver.h"
#include "front/ui/saving/save_menu.h"

namespace warpstep::ui {

class RecordDialog {
 public:
  explicit RecordDialog(RecordingSaver& saver) : saver_(saver) {}
  /// In the next frame.
  void open() { is_opening_ = true; }
  /// Call in each frame, open or not. It stands on `corner`.
  void draw(const Painter& painter, Point corner, RunView& run);

 private:
  RecordingSaver& saver_;
  Menu::State menu_;
  bool is_opening_ = false;
};

}  // namespace warpstep::ui
