#include <fmt/format.h>

#include "core/recording/recording.h"
#include "front/ui/saving/dialogs.h"

namespace warpstep::ui {

void RecordDialog::draw(const Painter& painter, Point corner, RunView& run) {
  if (const auto opening = std::exchange(opening_, std::nullopt)) {
    Menu::open("record", menu_);
    saver_.prepare(opening->first, opening->second);
  }
  SaveTask& task = saver_.task;
  Menu menu(painter, "record", menu_, corner, 400);
  if (!menu.is_open()) return draw_late_report(painter, corner, task, run);
  menu.add_text(saver_.is_page() ? "**Share** this run as a web page" : "**Save a recording** of this run",
                {painter.theme.text, 13});
  if (menu.add_field("Name", saver_.name)) task.forget_report();
  if (saver_.has_notes() &&
      menu.add_choice("Notes", saver_.keeps_notes ? "With the notes and questions" : "The run alone") != 0) {
    saver_.keeps_notes = !saver_.keeps_notes;
    task.forget_report();
  }
  if (task.report().outcome == SaveReport::Outcome::running && task.is_report_seen &&
      menu.add_button({"Stop it, and save that much"}) && !is_second_click())
    run.player.stop();
  const bool has_name = !saver_.name.empty() && saver_.file().has_extension();
  const std::string about =
      !has_name
          ? "Give the file a name."
          : fmt::format(
                "The source and every step, into `{}`. It opens {}.{}", saver_.file().parent_path().string(),
                saver_.is_page() ? "at this step in any browser, with nothing installed" : "with no GPU and no nvcc",
                run.trace().is_finished() ? "" : " The program runs on to its end first.");
  add_save_rows(menu, painter.theme, task, about, has_name && saver_.can_record(),
                [&](bool may_replace) { saver_.start(may_replace); });
}

}  // namespace warpstep::ui
