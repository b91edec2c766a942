// What the dialogs that save a file have in common: how saving went, and the buttons.
#pragma once

#include "core/session/run_view.h"
#include "core/session/save_task.h"
#include "front/ui/kit/menu.h"

namespace warpstep::ui {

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
