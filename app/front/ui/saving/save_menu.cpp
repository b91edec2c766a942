#include "front/ui/saving/save_menu.h"

namespace warpstep::ui {

void add_save_rows(Menu& menu, const Theme& theme, SaveTask& task, const std::string& about, bool can_save,
                   const std::function<void(bool)>& start) {
  using enum SaveReport::Outcome;
  const auto [outcome, text] = task.report();
  const Colour colour = outcome == failed   ? theme.error
                        : outcome == exists ? theme.warning
                        : outcome == none   ? theme.muted
                                            : theme.text;
  menu.add_text(outcome == none ? about : text, {colour, 11.5F});
  // A second Enter must not land on the button that replaces.
  if (!std::exchange(task.is_report_seen, true) && (outcome == exists || outcome == running)) menu.leave_buttons();
  const bool replaces = outcome == exists && menu.add_button({"Replace it"}) && !is_second_click();
  can_save &= !task.is_busy();
  const bool is_pressed = menu.add_button({outcome == saved ? "Close" : "Save", "", Icon::none, true, can_save});
  if (can_save && (is_pressed || replaces || menu.is_entered())) outcome == saved ? menu.close() : start(replaces);
}

void draw_late_report(const Painter& painter, Point corner, SaveTask& task, const RunView& run) {
  if (task.is_report_seen && !task.is_busy()) return;
  tooltip(painter, task.report().text, {corner.x - 340, corner.y});
  task.is_report_seen |= run.has_moved || ImGui::IsMouseClicked(ImGuiMouseButton_Left) || pressed(actions.close);
}

}  // namespace warpstep::ui
