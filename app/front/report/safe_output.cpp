#include "front/report/safe_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/files.h"
#include "core/recording/recording.h"
#include "core/text/encoding.h"
#include "live/toolchain/source_files.h"

namespace warpstep::cli {
namespace {

namespace fs = std::filesystem;

/// Of the first character, or 0 if it is not valid or not harmless.
std::size_t harmless_length(std::string_view text) {
  const std::optional<char32_t> code = text::code_point(text);
  const auto is_in = [&](char32_t first, char32_t last) { return *code >= first && *code <= last; };
  const bool is_harmful = !code || is_in(0, 0x1F) || is_in(0x7F, 0x9F) || is_in(0x200E, 0x200F) ||
                          is_in(0x2028, 0x202E) || is_in(0x2066, 0x2069);
  return is_harmful ? 0 : text::character_size(text);
}

bool begins_formula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \""), text.size()));
  constexpr std::array starts = {"=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠"};
  return std::ranges::any_of(starts, [&](const char* start) { return text.starts_with(start); });
}

}  // namespace

std::string printable(std::string_view text, std::string_view kept) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = kept.find(text[0]) != std::string_view::npos ? 1 : harmless_length(text);
    shown += length > 0 ? text.substr(0, length) : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return shown;
}

std::string csv_cell(std::string_view text) {
  const std::string shown = printable(text);
  std::string cell = begins_formula(text) ? "'" : "";
  for (std::size_t i = 0; i < shown.size(); ++i) {
    cell.append(shown[i] == '"' ? 2 : 1, shown[i]);
    // Where the comma is the decimal mark, a spreadsheet splits lines at semicolons, quoted or not.
    if (shown[i] == ';' && begins_formula(std::string_view(shown).substr(i + 1))) cell += '\'';
  }
  return cell.find_first_of(",;\" ") == std::string::npos ? cell : '"' + cell + '"';
}

void check_output(const fs::path& output, const std::vector<fs::path>& sources) {
  const std::string name = printable(output.string());
  if (name.empty()) throw UserError("the file to write needs a name.");
  std::error_code ignored;
  const fs::path target = fs::weakly_canonical(fs::absolute(output), ignored);
  const auto refuse_to_overwrite = [&](const char* what) {
    throw UserError(fmt::format("writing {} would overwrite a {}. Give it a name of its own.", name, what));
  };
  for (const fs::path& path : {output, target}) {
    if (recording::is_recording(path)) refuse_to_overwrite("recording");
    if (toolchain::is_named_as_source(path) || path.filename() == "lesson.toml") refuse_to_overwrite("source file");
  }
  for (const fs::path& source : sources) {
    if (fs::equivalent(output, source, ignored))
      refuse_to_overwrite(recording::is_recording(source) ? "recording" : "source file");
  }
  if (fs::is_directory(output, ignored)) throw UserError(fmt::format("cannot write {}: it is a folder.", name));
  const fs::path checked = fs::exists(output, ignored) ? output : fs::absolute(output).parent_path() / ".";
  if (const std::error_code error = access_error(checked, Permission::write)) {
    const bool is_missing = error == std::errc::no_such_file_or_directory;
    throw UserError(
        fmt::format("cannot write {}: {}.", name, is_missing ? "there is no such folder" : error.message()));
  }
}

}  // namespace warpstep::cli
