// The dialogs that save a file.
#pragma once

#include "core/session/buffer_exporter.h"
#include "core/session/recording_saver.h"
#include "core/session/run_view.h"
#include "core/session/save_task.h"
#include "front/ui/kit/menu.h"

namespace warpstep::ui {

/// Asks where and how to save a buffer, and says how that went.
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

/// Asks where to save a recording of the run or a page with it, and says how that went.
class RecordDialog {
 public:
  explicit RecordDialog(RecordingSaver& saver) : saver_(saver) {}
  /// In the next frame.
  void open(recording::Form form, session::Link place) { opening_ = {form, std::move(place)}; }
  /// Call in each frame, open or not. It stands on `corner`.
  void draw(const Painter& painter, Point corner, RunView& run);

 private:
  RecordingSaver& saver_;
  Menu::State menu_;
  std::optional<std::pair<recording::Form, session::Link>> opening_;
};

/// A button may appear where the last click was, so the second half of a double click must not count.
inline bool is_second_click() {
  return ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
         ImGui::GetIO().MouseClickedLastCount[ImGuiMouseButton_Left] > 1;
}

/// The rows from the report down. With no outcome yet, `about` stands in its place. `start` is told whether it may
/// replace.
void add_save_rows(Menu& menu, const Theme& theme, SaveTask& task, const std::string& about, bool can_save,
                   const std::function<void(bool)>& start);
/// For when the dialog was closed before the answer came. It shows until the learner has moved on.
void draw_late_report(const Painter& painter, Point corner, SaveTask& task, const RunView& run);

}  // namespace warpstep::ui
