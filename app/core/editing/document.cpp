#include "core/editing/document.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/watchdog.h"
#include "core/text/encoding.h"

namespace warpstep::editing {
namespace {

namespace fs = std::filesystem;

/// The first key is saved at once, and then at most one save follows another in this time.
constexpr std::chrono::milliseconds autosave_interval(500);

bool is_there(const fs::path& file) {
  std::error_code ignored;
  return fs::status(file, ignored).type() != fs::file_type::not_found;
}

FileLock lock_file(const fs::path& file) {
  std::error_code ignored;
  return lock_folder(fs::weakly_canonical(file, ignored).parent_path());
}

/// For when the window is closing, and there is no one left to tell but the terminal.
void rescue(const std::string& name, std::string_view text) {
  try {
    const fs::path folder = make_unique_folder(fs::temp_directory_path(), "warpstep-unsaved-");
    replace_file(folder / name, text);
    std::fprintf(stderr, "warpstep: %s could not be saved. Its text is in %s.\n", name.c_str(), folder.c_str());
  } catch (const std::exception&) {
    std::fprintf(stderr, "warpstep: %s could not be saved anywhere. This is its text:\n", name.c_str());
    std::fwrite(text.data(), 1, text.size(), stderr);
  }
}

}  // namespace

std::optional<std::string> read_text(const fs::path& file) {
  if (!is_there(file)) return std::nullopt;
  return text::read(file);
}

Document::Document(Drafts drafts, Place place, std::function<void()> on_change)
    : drafts_(std::move(drafts)),
      place_(std::move(place)),
      on_change_(std::move(on_change)),
      start_(place_.original.empty() ? place_.blank : text::read(place_.original)),
      draft_(drafts_.new_draft(place_.file)) {
  drafts_.clear_way(place_.file, notices_);
  try {
    std::optional<std::string> text = read_text(place_.file);
    if (!text && is_own()) throw UserError("there is no file " + place_.file.string());
    base_ = std::move(text).value_or(start_);
  } catch (const UserError&) {
    if (is_own()) throw;
    Drafts::set_aside(place_.file, notices_);
    base_ = start_;
  }
  buffer_ = TextBuffer(base_);
  recover();
}

Document::~Document() {
  keep();
  if (!is_kept_) rescue(name(), text());
}

void Document::recover() {
  for (Drafts::Orphan& orphan : drafts_.orphans_of(place_.file, base_, notices_)) {
    if (orphan.text == base_ || orphan.text == text()) {
      orphan.draft.drop();
    } else if (orphan.fits && !has_edits()) {
      buffer_.replace_all(orphan.text);
      buffer_.go_to_line(buffer_.line_at(std::ranges::mismatch(text(), base_).in1 - text().begin()));
      draft_ = std::move(orphan.draft);
      notices_.push_back(fmt::format(
          "Your unsaved edits to `{}` are back. **Ctrl E** shows them, and **Ctrl Enter** saves and runs them.",
          name()));
    } else {
      try {
        notices_.push_back(fmt::format("`{}` has changed since some edits to it were left unsaved. They are in `{}`.",
                                       name(), drafts_.back_up(place_.file, orphan.text).string()));
        orphan.draft.drop();
      } catch (const UserError& error) {
        notices_.push_back(
            fmt::format("Unsaved edits to `{}` could not be brought back yet: {}.", name(), error.what()));
      }
    }
  }
}

std::optional<std::string> Document::read_disk() const {
  std::optional<std::string> text = read_text(place_.file);
  return text || place_.original.empty() ? text : read_text(place_.original);
}

Document::Outcome Document::store(const std::string& text, Target target) {
  Outcome outcome;
  if (target == Target::file && text != base_) {
    try {
      const FileLock lock = lock_file(place_.file);
      const std::optional<std::string> disk = read_disk();
      outcome.has_changed_outside = disk && disk != base_ && disk != text;
      if (!outcome.has_changed_outside) {
        // A copy that says nothing new would hide later changes to the lesson.
        std::error_code ignored;
        if (place_.original.empty() || text != read_text(place_.original) || !fs::remove(place_.file, ignored))
          text::replace(place_.file, text);
        outcome.written = text;
      }
    } catch (const UserError& error) {
      outcome.problem = error.what();
    }
  }
  if (outcome.written || text == base_) {
    draft_.drop();
    return outcome;
  }
  try {
    draft_.keep(base_, text);
  } catch (const UserError& error) {
    outcome.is_kept = false;
    if (outcome.problem.empty()) outcome.problem = error.what();
  }
  return outcome;
}

void Document::fail(const std::string& problem) {
  if (std::exchange(problem_, problem) == problem || problem.empty()) return;
  notices_.push_back(
      fmt::format("**Not saved:** {}. Your text is still in the editor; **Ctrl S** tries again.", problem));
}

void Document::take(Outcome outcome) {
  if (outcome.written) base_ = std::move(*outcome.written);
  is_kept_ = outcome.is_kept;
  is_suspect_ |= outcome.has_changed_outside;
  fail(outcome.problem);
}

void Document::finish_job() {
  if (!job_.joinable()) return;
  job_ = {};
  take(std::move(job_outcome_));
}

bool Document::refresh() {
  is_suspect_ = false;
  try {
    if (!place_.original.empty()) start_ = read_text(place_.original).value_or(start_);
    std::optional<std::string> disk = read_disk();
    if (!disk || disk == base_) return false;
    if (has_edits() && disk != text()) {
      notices_.push_back(
          fmt::format("`{}` was changed outside this window, and now shows that version. What you had typed here is in "
                      "`{}`, and **Ctrl Z** in the editor brings it back.",
                      name(), drafts_.back_up(place_.file, text()).string()));
    }
    base_ = std::move(*disk);
    buffer_.replace_all(base_);
    draft_.drop();
    stored_revision_ = buffer_.revision();
    take({});
    return true;
  } catch (const UserError& error) {
    if (has_edits()) fail(error.what());
    return false;
  }
}

bool Document::update() {
  if (!is_job_done_) return false;
  finish_job();
  const bool has_changed = is_suspect_ && refresh();
  if (std::exchange(stored_revision_, buffer_.revision()) == buffer_.revision()) return has_changed;
  is_job_done_ = false;
  job_ = std::jthread([this, text = text()](const std::stop_token& stop) {
    job_outcome_ = store(text, usual_target());
    sleep_unless_stopped(autosave_interval, stop);
    is_job_done_ = true;
    on_change_();
  });
  return has_changed;
}

void Document::keep() {
  finish_job();
  if (std::exchange(stored_revision_, buffer_.revision()) != buffer_.revision() || !problem_.empty())
    take(store(text(), usual_target()));
}

bool Document::save() {
  finish_job();
  problem_.clear();
  stored_revision_ = buffer_.revision();
  take(store(text(), Target::file));
  if (problem_.empty()) refresh();
  return !has_edits();
}

bool Document::make_file() {
  if (!save()) return false;
  try {
    const FileLock lock = lock_file(place_.file);
    if (!is_there(place_.file)) replace_file(place_.file, base_);
  } catch (const UserError& error) {
    fail(error.what());
  }
  return problem_.empty();
}

void Document::replace(std::string_view text) {
  finish_job();
  refresh();
  if (text == this->text()) return;
  try {
    if (is_own() || differs_from_start()) {
      notices_.push_back(fmt::format("Your version of `{}` is kept in `{}`. **Ctrl Z** in the editor brings it back.",
                                     name(), drafts_.back_up(place_.file, this->text()).string()));
    }
  } catch (const UserError& error) {
    notices_.push_back(fmt::format("`{}` is left as it is, since no backup could be made: {}.", name(), error.what()));
    return;
  }
  buffer_.replace_all(text);
  keep();
}

}  // namespace warpstep::editing
