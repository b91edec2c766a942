// Asks where and how to save a buffer, and says how that went.
#pragma once

#include "core/session/buffer_exporter.h"
#include "front/ui/saving/save_menu.h"

namespace warpstep::ui {

class ExportDialog {
 public:
  explicit ExportDialog(TaskPool& pool) : exporter_(pool) {}
  void open(const BufferExporter::Subject& subject) {
    Menu::open("export", menu_);
    exporter_.prepare(subject);
  }
  /// Call in each frame, open or not. It stands on `corner`.
  void draw(const Painter& painter, Point corner, const RunView& run, const BufferExporter::Subject& subject,
            bool is_difference);

 private:
  BufferExporter exporter_;
  Menu::State menu_;
};

}  // namespace warpstep::ui
