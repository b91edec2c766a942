#include "front/ui/saving/export_dialog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "core/model/value.h"

namespace warpstep::ui {
namespace {

using gl::FileFormat;

struct FormatWords {
  const char* extension;
  const char* label;
  const char* unwritten;
};
constexpr std::array<FormatWords, 3> formats = {{{".png", "PNG: a picture", "transparent"},
                                                 {".csv", "CSV: exact numbers, as text", "empty"},
                                                 {".npy", "NPY: an array for NumPy", "0"}}};

const FormatWords& words_for(FileFormat format) { return formats[static_cast<std::size_t>(format)]; }

std::optional<FileFormat> format_named(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  for (std::size_t i = 0; i < formats.size(); ++i) {
    if (name.ends_with(formats[i].extension)) return static_cast<FileFormat>(i);
  }
  return std::nullopt;
}

std::string with_extension(const std::string& name, FileFormat format) {
  const auto named = format_named(name);
  return named == format ? name : name.substr(0, name.size() - (named ? 4 : 0)) + words_for(format).extension;
}

/// `grid->cells[2]` becomes "grid_cells_2".
std::string plain_name(std::string_view text) {
  std::string name;
  for (const char letter : text) {
    const bool is_kept = std::isalnum(static_cast<unsigned char>(letter)) != 0;
    if (is_kept || (!name.empty() && name.back() != '_')) name += is_kept ? letter : '_';
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() ? "buffer" : name;
}

}  // namespace

ExportDialog::Report ExportDialog::save(const gl::Export& job) {
  try {
    const gl::Exported saved = gl::export_cells(job);
    std::string text =
        fmt::format("**Saved** {} {} to `{}` ({}).", format_count(saved.cells), saved.cells == 1 ? "cell" : "cells",
                    job.file.string(), format_bytes(saved.file_size));
    if (saved.cells < job.cells.count())
      text += fmt::format(" Only the start of its {} cells was recorded.", format_count(job.cells.count()));
    const bool has_nan = job.format == FileFormat::npy && job.cells.kind == TypeKind::floating;
    if (saved.unwritten > 0) {
      text += fmt::format(" Never written, and so {} there: {}.", has_nan ? "NaN" : words_for(job.format).unwritten,
                          format_count(saved.unwritten));
    }
    return {Outcome::saved, text};
  } catch (const gl::FileExists&) {
    return Report::of_existing(job.file);
  } catch (const std::exception& error) {
    return Report::of_failure(error);
  }
}

gl::Export ExportDialog::job_for(const Subject& subject) const {
  const Arrangement& shown = subject.shown;
  return {.contents = subject.buffer.contents,
          .volume = shown.volume,
          .cells = is_whole_ ? shown.volume : shown.picture,
          .is_flat = shown.layout.form == Form::line,
          .scale = &subject.scale,
          .format = format_,
          .file = destination_of(with_extension(name_, format_))};
}

void ExportDialog::suggest_name(const RunView& scene, const Subject& subject) {
  const Arrangement& shown = subject.shown;
  const Layout& layout = shown.layout;
  name_ = plain_name(subject.buffer.name + "." + (shown.volume.channels.count > 1 ? "" : shown.field().name));
  if (layout.depth > 1 && !is_whole_) name_ += fmt::format("-{}{}", "zyx"[static_cast<int>(layout.axis)], layout.slice);
  name_ += fmt::format("-step{}{}", scene.player.cursor(), words_for(format_).extension);
}

void ExportDialog::open(const RunView& scene, const Subject& subject) {
  Menu::open("export", menu_);
  is_name_typed_ = false;
  suggest_name(scene, subject);
  if (report_.outcome != Outcome::saving && is_report_seen_) report_ = {};
}

void ExportDialog::fill(Menu& menu, const Theme& theme, RunView& scene, const Subject& subject) {
  const Arrangement& shown = subject.shown;
  menu.add_text(fmt::format("**Export** `{}`", subject.buffer.name), {theme.text, 13});
  if (const int way = menu.add_choice("Format", words_for(format_).label)) {
    format_ = static_cast<FileFormat>((static_cast<std::size_t>(format_) + formats.size() + way) % formats.size());
    name_ = with_extension(name_, format_);
  }
  if (shown.layout.depth > 1 && menu.add_choice("Part", is_whole_ ? "The whole volume" : "This slice") != 0) {
    is_whole_ = !is_whole_;
    if (!is_name_typed_) suggest_name(scene, subject);
  }
  if (menu.add_field("Name", name_)) {
    is_name_typed_ = true;
    format_ = format_named(name_).value_or(format_);
  }

  gl::Export job = job_for(subject);
  gl::Export asked = request_.job;
  asked.may_replace = false;
  if (job != asked && report_.outcome != Outcome::saving && is_report_seen_) report_ = {};
  const bool has_name = !name_.empty() && !name_.ends_with('/');
  const bool has_member = !shown.field().name.empty() && shown.volume.channels.count == 1;
  std::string about =
      fmt::format("{} {}{}{}, into `{}`.", shown.field().type->name, fmt::join(gl::exported_shape(job), " × "),
                  has_member ? ", the member `" + shown.field().name + "`" : "",
                  shown.layout.pitch != 0 ? ", without padding" : "", job.file.parent_path().string());
  if (subject.is_difference) about += " The values are saved, not the differences.";
  if (!has_name) about = "Give the file a name.";
  report_.add_to(menu, theme, about);
  is_report_seen_ = true;

  // The dialog grows upwards, so a second click on Save never lands on the button that replaces.
  job.may_replace = report_.outcome == Outcome::exists && job == asked && menu.add_button({"Replace it"});
  const bool can_save = has_name && report_.outcome != Outcome::saving;
  const bool is_done = report_.outcome == Outcome::saved;
  const bool is_pressed = menu.add_button({is_done ? "Close" : "Save", "", Icon::none, true, can_save});
  if (can_save && (is_pressed || job.may_replace || menu.is_entered())) {
    if (is_done) return menu.close();
    if (!saver_) saver_.emplace(scene.background, [](const Request& request, auto&&...) { return save(request.job); });
    request_ = {request_.number + 1, job, scene.trace().device_store};
    report_ = {Outcome::saving, "Saving…"};
    saver_->ask(request_);
  }
}

void ExportDialog::draw(const Painter& painter, Point corner, RunView& scene, const Subject& subject) {
  if (const auto reply = report_.outcome == Outcome::saving ? saver_->reply_to(request_) : nullptr) {
    report_ = reply->answer;
    is_report_seen_ = false;
    // A second Enter must not land on the button that replaces.
    if (report_.outcome == Outcome::exists) menu_.row = subject.shown.layout.depth > 1 ? 2 : 1;
    // The menu takes its new height only in the next frame.
    scene.background.on_change();
    // The snapshots of an ended run must not be held for ever.
    saver_->drop();
    request_.store.reset();
  }
  Menu menu(painter, "export", menu_, corner, 380);
  if (menu.is_open()) return fill(menu, painter.theme, scene, subject);
  if (!is_report_seen_) is_report_seen_ = report_.draw_late(painter, corner, scene);
}

}  // namespace warpstep::ui
