#include "core/session/buffer_exporter.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/value.h"

namespace warpstep::session {
namespace {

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

std::string save_cells(const Export& job, const std::filesystem::path& file, bool may_replace) {
  const Exported saved = export_cells(job, file, may_replace);
  std::string text = fmt::format("**Saved** {} {} to `{}` ({}).", format_count(saved.cells),
                                 saved.cells == 1 ? "cell" : "cells", file.string(), format_bytes(saved.file_size));
  if (saved.cells < job.cells.count())
    text += fmt::format(" Only the start of its {} cells was recorded.", format_count(job.cells.count()));
  if (saved.unwritten == 0) return text;
  const bool has_nan = job.format == FileFormat::npy && job.cells.kind == TypeKind::floating;
  return text + fmt::format(" Never written, and so {} there: {}.", has_nan ? "NaN" : words_for(job.format).unwritten,
                            format_count(saved.unwritten));
}

}  // namespace

Export BufferExporter::job_for(const Subject& subject) const {
  const Arrangement& shown = subject.shown;
  return {.contents = subject.buffer.contents,
          .volume = shown.volume,
          .cells = is_whole_ ? shown.volume : shown.picture,
          .is_flat = shown.layout.form == Form::line,
          .scale = &subject.scale,
          .format = format_};
}

void BufferExporter::suggest_name(const Subject& subject) {
  const Arrangement& shown = subject.shown;
  const Layout& layout = shown.layout;
  name_ = plain_name(subject.buffer.name + "." + (shown.volume.channels.count > 1 ? "" : shown.field().name));
  if (layout.depth > 1 && !is_whole_) name_ += fmt::format("-{}{}", "zyx"[static_cast<int>(layout.axis)], layout.slice);
  name_ += fmt::format("-step{}{}", subject.step, words_for(format_).extension);
}

std::filesystem::path BufferExporter::file() const { return destination_of(with_extension(name_, format_)); }

const char* BufferExporter::format_label() const { return words_for(format_).label; }

void BufferExporter::prepare(const Subject& subject) {
  is_name_typed_ = false;
  suggest_name(subject);
  task.forget_report();
}

void BufferExporter::turn_format(int way) {
  format_ = static_cast<FileFormat>((static_cast<std::size_t>(format_) + formats.size() + way) % formats.size());
  name_ = with_extension(name_, format_);
  task.forget_report();
}

void BufferExporter::toggle_part(const Subject& subject) {
  is_whole_ = !is_whole_;
  if (!is_name_typed_) suggest_name(subject);
  task.forget_report();
}

void BufferExporter::type_name(std::string name) {
  name_ = std::move(name);
  is_name_typed_ = true;
  format_ = format_named(name_).value_or(format_);
  task.forget_report();
}

void BufferExporter::start(const Subject& subject, bool may_replace) {
  if (!task.may_write(file(), may_replace)) return;
  task.start([job = job_for(subject), file = file(), may_replace](const auto&, const auto&) {
    return save_cells(job, file, may_replace);
  });
}

}  // namespace warpstep::session
