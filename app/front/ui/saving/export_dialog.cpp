#include "front/ui/saving/export_dialog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace warpstep::ui {

void ExportDialog::draw(const Painter& painter, Point corner, const RunView& run,
                        const BufferExporter::Subject& subject, bool is_difference) {
  exporter_.task.update();
  Menu menu(painter, "export", menu_, corner, 380);
  if (!menu.is_open()) return draw_late_report(painter, corner, exporter_.task, run);
  const Arrangement& shown = subject.shown;
  menu.add_text(fmt::format("**Export** `{}`", subject.buffer.name), {painter.theme.text, 13});
  if (const int way = menu.add_choice("Format", exporter_.format_label())) exporter_.turn_format(way);
  if (shown.layout.depth > 1 && menu.add_choice("Part", exporter_.is_whole() ? "The whole volume" : "This slice") != 0)
    exporter_.toggle_part(subject);
  if (std::string name = exporter_.name(); menu.add_field("Name", name)) exporter_.type_name(std::move(name));

  const bool has_name = !exporter_.name().empty() && !exporter_.name().ends_with('/');
  const bool has_member = !shown.field().name.empty() && shown.volume.channels.count == 1;
  const std::string about = fmt::format(
      "{} {}{}{}, into `{}`.{}", shown.field().type->name, fmt::join(exported_shape(exporter_.job_for(subject)), " × "),
      has_member ? ", the member `" + shown.field().name + "`" : "", shown.layout.pitch != 0 ? ", without padding" : "",
      exporter_.file().parent_path().string(), is_difference ? " The values are saved, not the differences." : "");
  add_save_rows(menu, painter.theme, exporter_.task, has_name ? about : "Give the file a name.", has_name,
                [&](bool may_replace) { exporter_.start(subject, may_replace); });
}

}  // namespace warpstep::ui
