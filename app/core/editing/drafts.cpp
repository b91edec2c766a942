#include "core/editing/drafts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <sstream>

#include "core/base/names.h"

namespace warpstep::editing {
namespace {

namespace fs = std::filesystem;

constexpr int format = 1;
/// A draft's first line is this, its format, the digests of its base and of its text, and its file. The text follows.
constexpr std::string_view draft_mark = "warpstep-draft";

std::string digest(std::string_view text) { return fmt::format("{:016x}", stable_digest(text)); }

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator(); entry.increment(error))
    entries.push_back(entry->path());
  return entries;
}

bool is_taken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

fs::path free_name(const std::string& stem, const std::string& ending) {
  fs::path path = stem + ending;
  for (int number = 2; is_taken(path); ++number) path = fmt::format("{}-{}{}", stem, number, ending);
  return path;
}

/// Leaves room in a file's name for what is added to it.
std::string shortened(const fs::path& name) { return name.string().substr(0, 100); }

}  // namespace

FileLock lock_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  return FileLock::on_folder(folder, std::chrono::seconds(2));
}

void Draft::keep(std::string_view base, std::string_view text) {
  if (folder_.empty()) {
    make_folders(shelf_);
    folder_ = make_unique_folder(shelf_, "");
    lock_ = lock_folder(folder_);
  }
  std::string name = file_;
  std::ranges::replace(name, '\n', ' ');
  replace_file(folder_ / "draft",
               fmt::format("{} {} {} {} {}\n{}", draft_mark, format, digest(base), digest(text), name, text));
}

void Draft::drop() {
  if (folder_.empty()) return;
  std::error_code ignored;
  fs::remove(folder_ / "draft", ignored);
  fs::remove(std::exchange(folder_, {}), ignored);
  fs::remove(shelf_, ignored);
  lock_ = {};
}

Notices Drafts::survey() const {
  Notices notices;
  for (const fs::path& entry : entries_of(root_.parent_path())) {
    if (std::strtol(entry.filename().c_str(), nullptr, 10) > format) {
      notices.push_back(fmt::format(
          "A newer Warpstep keeps edits in `{}`. They are left alone, and are not shown here.", entry.string()));
    }
  }
  return notices;
}

fs::path Drafts::copy_of(const std::string& lesson_key, const fs::path& original) const {
  // Two of a lesson's programs may differ only in their folders.
  std::error_code ignored;
  const fs::path whole = fs::absolute(original, ignored).lexically_normal();
  fs::path lesson = whole.parent_path();
  while (lesson.has_relative_path() && !is_taken(lesson / "lesson.toml")) lesson = lesson.parent_path();
  return root_ / "lessons" / lesson_key /
         (lesson.has_relative_path() ? whole.lexically_relative(lesson) : whole.filename());
}

Draft Drafts::new_draft(const fs::path& file) const {
  // The store may be moved, with the copies in it.
  const std::string inside = file.lexically_relative(root_);
  const std::string identity = inside.empty() || inside.starts_with("..") ? file.string() : inside;
  Draft draft;
  draft.file_ = file;
  draft.shelf_ = root_ / "unsaved" / (shortened(file.filename()) + "-" + digest(identity));
  return draft;
}

std::vector<Drafts::Orphan> Drafts::orphans_of(const fs::path& file, std::string_view base, Notices& notices) const {
  const fs::path shelf = new_draft(file).shelf_;
  clear_way(shelf / "draft", notices);
  std::vector<std::pair<fs::file_time_type, fs::path>> drafts;
  for (const fs::path& folder : entries_of(shelf)) {
    std::error_code error;
    const auto time = fs::last_write_time(folder / "draft", error);
    if (!error) drafts.emplace_back(time, folder / "draft");
  }
  std::ranges::sort(drafts, std::greater());

  std::vector<Orphan> orphans;
  for (const auto& [time, path] : drafts) {
    Draft draft = new_draft(file);
    draft.folder_ = path.parent_path();
    draft.lock_ = FileLock::on_folder(draft.folder_);
    if (draft.lock_.state() == FileLock::State::busy || !is_taken(path)) continue;
    std::string text;
    try {
      if (std::error_code ignored; fs::is_regular_file(path, ignored)) text = read_file(path);
    } catch (const UserError& error) {
      notices.push_back(fmt::format("Unsaved edits could not be brought back: {}.", error.what()));
      continue;
    }
    const std::size_t end = std::min(text.find('\n'), text.size());
    std::istringstream head(text.substr(0, end));
    text.erase(0, end + 1);
    std::string mark;
    int version = 0;
    std::string base_digest;
    std::string text_digest;
    head >> mark >> version >> base_digest >> text_digest;
    if (mark == draft_mark && version > format) {
      notices.push_back(fmt::format("`{}` holds edits from a newer Warpstep, and is left alone.", path.string()));
    } else if (mark != draft_mark || version != format || text_digest != digest(text)) {
      set_aside(path, notices);
    } else {
      orphans.push_back({std::move(draft), std::move(text), base_digest == digest(base)});
    }
  }
  return orphans;
}

fs::path Drafts::back_up(const fs::path& file, std::string_view text) const {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 32> stamp{};
  std::strftime(stamp.data(), stamp.size(), "-%Y%m%d-%H%M%S", localtime_r(&now, &local));
  const FileLock lock = lock_folder(root_ / "backups");
  fs::path backup = free_name(root_ / "backups" / (shortened(file.stem()) + stamp.data()), shortened(file.extension()));
  replace_file(backup, text);
  return backup;
}

void Drafts::clear_way(const fs::path& file, Notices& notices) const {
  std::error_code ignored;
  for (fs::path folder = file.parent_path(); folder.native().starts_with(root_.parent_path().native());
       folder = folder.parent_path()) {
    if (fs::is_regular_file(folder, ignored)) set_aside(folder, notices);
  }
}

void Drafts::set_aside(const fs::path& path, Notices& notices) {
  const fs::path aside = free_name(path.string() + ".damaged", "");
  std::error_code error;
  fs::rename(path, aside, error);
  notices.push_back(
      error ? fmt::format("`{}` is damaged, and could not be set aside: {}.", path.string(), error.message())
            : fmt::format("`{}` was damaged, and is set aside as `{}`.", path.filename().string(), aside.string()));
}

}  // namespace warpstep::editing
