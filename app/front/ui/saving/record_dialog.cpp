#include "front/ui/saving/record_dialog.h"

#include <fmt/format.h>

#include "core/recording/recording.h"

namespace warpstep::ui {

void RecordDialog::draw(const Painter& painter, Point corner, RunView& run) {
  if (std::exchange(is_opening_, false)) {
    Menu::open("record", menu_);
    saver_.prepare();
  }
  SaveTask& task = saver_.task;
  Menu menu(painter, "record", menu_, corner, 400);
  if (!menu.is_open()) return draw_late_report(painter, corner, task, run);
  menu.add_text("**Save a recording** of this run", {painter.theme.text, 13});
  if (menu.add_field("Name", saver_.name)) task.forget_report();
  if (saver_.has_notes() &&
      menu.add_choice("Notes", saver_.keeps_notes ? "With the notes and questions" : "The run alone") != 0) {
    saver_.keeps_notes = !saver_.keeps_notes;
    task.forget_report();
  }
  if (task.report().outcome == SaveReport::Outcome::running && task.is_report_seen &&
      menu.add_button({"Stop it, and save that much"}) && !is_second_click())
    run.player.stop();
  const bool has_name = !saver_.name.empty() && recording::is_recording(saver_.file());
  const std::string about =
      !has_name ? "Give the file a name."
                : fmt::format("The source and every step, into `{}`. It opens with no GPU and no nvcc.{}",
                              saver_.file().parent_path().string(),
                              run.trace().is_finished() ? "" : " The program runs on to its end first.");
  add_save_rows(menu, painter.theme, task, about, has_name && saver_.can_record(),
                [&](bool may_replace) { saver_.start(may_replace); });
}

}  // namespace warpstep::ui
