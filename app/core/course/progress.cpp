#include "core/course/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <chrono>

#include "core/base/names.h"
#include "core/base/platform.h"
#include "core/base/watchdog.h"

namespace warpstep::course {
namespace {

constexpr std::size_t max_recent = 12;
/// Each step moves the bookmark, and a held key makes many a second.
constexpr std::chrono::milliseconds pause_between_saves(200);
constexpr std::chrono::seconds pause_before_retry(3);

std::int64_t microseconds_now() {
  using namespace std::chrono;
  return duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
}

void clear_lessons(ProgressData& data) {
  data.lessons.clear();
  data.bookmark.reset();
  data.reset_at = microseconds_now();
}

}  // namespace

void Progress::Change::apply(ProgressData& data) const {
  // Times alone would drop every change after a reset that was made while the clock was ahead.
  const bool is_undone = made_at != 0 && data.reset_at != known_reset && made_at <= data.reset_at;
  if (!is_undone) make(data);
}

Progress::Progress(const std::filesystem::path& user_data, const std::filesystem::path& shipped_lessons,
                   std::function<void()> on_change)
    : shipped_(canonical(shipped_lessons)) {
  if (user_data.empty()) return;
  file_.emplace(user_data, [this](const std::string& notice) { tell(notice); });
  synchronise();
  on_change_ = std::move(on_change);
  if (!is_in_browser) thread_ = std::jthread([this](const std::stop_token& closing) { work(closing); });
}

Progress::~Progress() {
  if (!file_) return;
  thread_ = {};
  on_change_ = {};
  if (!unsaved_.empty() || wants_reset_) synchronise();
}

const std::filesystem::path& Progress::canonical(const std::filesystem::path& folder) const {
  const auto [entry, is_new] = canonical_.try_emplace(folder);
  if (is_new) {
    std::error_code error;
    const std::filesystem::path whole = std::filesystem::absolute(folder / ".", error);
    std::filesystem::path real = std::filesystem::weakly_canonical(whole, error);
    if (error) real = whole.lexically_normal();
    entry->second = real.has_filename() ? real : real.parent_path();
  }
  return entry->second;
}

bool Progress::is_shipped(const std::filesystem::path& folder) const {
  return canonical(folder).parent_path() == shipped_;
}

std::string Progress::key_of(const std::filesystem::path& lesson_folder) const {
  std::string name = canonical(lesson_folder).filename();
  if (is_shipped(lesson_folder)) return name;
  name.resize(std::min<std::size_t>(name.size(), 40));
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter > 127 || (std::isalnum(letter) == 0 && letter != '-'); }, '_');
  return fmt::format("{}@{:016x}", name, stable_digest(canonical(lesson_folder).native()));
}

LessonProgress Progress::of(const Lesson& lesson) const {
  const std::string key = key_of(lesson);
  const std::scoped_lock lock(mutex_);
  const auto found = data_.lessons.find(key);
  return found == data_.lessons.end() ? LessonProgress() : found->second;
}

ProgressData Progress::data() const {
  const std::scoped_lock lock(mutex_);
  return data_;
}

void Progress::add(const Lesson& lesson, const LessonProgress& more) {
  change(Scope::until_reset, [key = key_of(lesson), more](ProgressData& data) {
    LessonProgress& progress = data.lessons[key];
    progress.finished.insert(more.finished.begin(), more.finished.end());
    progress.hints_shown = std::max(progress.hints_shown, more.hints_shown);
    progress.has_seen_solution |= more.has_seen_solution;
    progress.has_passed |= more.has_passed;
  });
}

void Progress::set_bookmark(const Lesson& lesson, const std::string& program, std::size_t step) {
  // Two windows that each said their place in every frame would take the bookmark from each other for ever.
  const Bookmark mark{key_of(lesson), program, step};
  if (std::exchange(own_bookmark_, mark) == mark) return;
  change(Scope::until_reset, [mark](ProgressData& data) {
    data.lessons.try_emplace(mark.lesson);
    data.bookmark = mark;
  });
  const std::filesystem::path folder = lesson.file.parent_path();
  if (is_shipped(folder)) return;
  change(Scope::lasting, [latest = RecentFolder{canonical(folder), lesson.title}](ProgressData& data) {
    std::erase_if(data.recent, [&](const RecentFolder& other) { return other.folder == latest.folder; });
    data.recent.insert(data.recent.begin(), latest);
    data.recent.resize(std::min(data.recent.size(), max_recent));
  });
}

bool Progress::trusts(const std::filesystem::path& folder) const {
  if (is_shipped(folder)) return true;
  const std::scoped_lock lock(mutex_);
  return data_.trusted.contains(canonical(folder));
}

void Progress::trust(const std::filesystem::path& folder) {
  if (is_shipped(folder)) return;
  change(Scope::lasting, [whole = canonical(folder)](ProgressData& data) { data.trusted.insert(whole); });
}

void Progress::forget(const std::filesystem::path& folder) {
  own_bookmark_.reset();
  // What is listed was canonical when it was stored, and may have become a link since.
  change(Scope::lasting, [names = std::set{folder, canonical(folder)}](ProgressData& data) {
    for (const std::filesystem::path& name : names) data.trusted.erase(name);
    std::erase_if(data.recent, [&](const RecentFolder& recent) { return names.contains(recent.folder); });
  });
}

bool Progress::has_seen_tour() const {
  const std::scoped_lock lock(mutex_);
  return data_.has_seen_tour;
}

void Progress::set_tour_seen() {
  change(Scope::lasting, [](ProgressData& data) { data.has_seen_tour = true; });
}

void Progress::reset() {
  own_bookmark_.reset();
  const std::scoped_lock lock(mutex_);
  if (!file_) return clear_lessons(data_);
  wants_reset_ = true;
  request();
}

void Progress::refresh() {
  const std::scoped_lock lock(mutex_);
  request();
}

std::vector<std::string> Progress::take_notices() {
  // A browser's files are in memory, and a page gets no time to save when it is closed.
  if (is_in_browser && file_ && std::exchange(is_requested_, false)) synchronise();
  const std::scoped_lock lock(mutex_);
  return std::exchange(notices_, {});
}

void Progress::change(Scope scope, std::function<void(ProgressData&)> make) {
  const std::scoped_lock lock(mutex_);
  const ProgressData before = data_;
  make(data_);
  if (data_ == before || !file_) return;
  unsaved_.push_back({std::move(make), scope == Scope::until_reset ? microseconds_now() : 0, data_.reset_at});
  request();
}

void Progress::request() {
  is_requested_ = true;
  changed_.notify_all();
}

void Progress::tell(const std::string& notice) {
  {
    const std::scoped_lock lock(mutex_);
    notices_.push_back(notice);
  }
  if (on_change_) on_change_();
}

void Progress::synchronise() {
  std::unique_lock lock(mutex_);
  const std::vector<Change> changes = unsaved_;
  const bool resets = std::exchange(wants_reset_, false);
  lock.unlock();

  const bool writes = resets || !changes.empty();
  std::filesystem::path backup;
  const auto make_changes = [&](ProgressData& data) {
    for (const Change& change : changes) change.apply(data);
    if (!resets) return;
    backup = file_->back_up(data);
    clear_lessons(data);
  };
  const auto fail = [&](const std::string& reason, const char* consequence) {
    if (resets) return tell(fmt::format("Progress was not reset: {}.", reason));
    if (std::exchange(problem_, reason) != reason)
      tell(fmt::format("{}: {}. {}", writes ? "Progress cannot be saved" : "Progress cannot be read", reason,
                       consequence));
  };
  ProgressData data;
  try {
    data = writes ? file_->update(make_changes) : file_->read();
  } catch (const NewerProgress& error) {
    return fail(error.what(), "It is left as it is, so what you do here will not be saved.");
  } catch (const std::exception& error) {
    return fail(error.what(), "What was saved before is unharmed, and Warpstep will try again.");
  }

  lock.lock();
  unsaved_.erase(unsaved_.begin(), unsaved_.begin() + std::ssize(changes));
  for (const Change& change : unsaved_) change.apply(data);
  const bool is_news = std::exchange(data_, data) != data;
  lock.unlock();
  if (!std::exchange(problem_, {}).empty() && writes) tell("Progress is being saved again.");
  if (resets) tell(fmt::format("Progress was reset. A backup is in `{}`.", backup.string()));
  if (is_news && on_change_) on_change_();
}

void Progress::work(const std::stop_token& closing) {
  const auto is_asked = [&] { return is_requested_; };
  for (std::unique_lock lock(mutex_);;) {
    if (unsaved_.empty()) {
      changed_.wait(lock, closing, is_asked);
    } else {
      changed_.wait_for(lock, closing, pause_before_retry, is_asked);
    }
    if (closing.stop_requested()) return;
    is_requested_ = false;
    lock.unlock();
    synchronise();
    sleep_unless_stopped(pause_between_saves, closing);
    lock.lock();
  }
}

}  // namespace warpstep::course
