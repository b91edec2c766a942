// How far the learner has come, kept in the user's data folder.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/course/lesson.h"
#include "core/course/progress_file.h"

namespace warpstep::course {

/// Saving never throws, and never holds up the caller. A change shows here at once. It is saved by making it again to
/// what the file then holds, so a window never writes back what it read earlier. A call that changes nothing is cheap.
/// For one calling thread.
class Progress {
 public:
  /// With an empty folder, nothing is read or saved. `on_change` is called, from any thread, when there is a notice or
  /// the file has brought something new.
  Progress(const std::filesystem::path& user_data, const std::filesystem::path& shipped_lessons,
           std::function<void()> on_change = {});
  /// Saves what is left.
  ~Progress();

  /// The name under which a lesson's progress and edits are kept. It is fit for a folder's name.
  std::string key_of(const Lesson& lesson) const { return key_of(lesson.file.parent_path()); }
  std::string key_of(const std::filesystem::path& lesson_folder) const;
  LessonProgress of(const Lesson& lesson) const;
  /// Joins `more` to what is there: sets are united, and counts and flags only rise.
  void add(const Lesson& lesson, const LessonProgress& more);
  /// Also marks the lesson as begun and, if it was not shipped, puts its folder first among the recent ones.
  void set_bookmark(const Lesson& lesson, const std::string& program, std::size_t step);
  ProgressData data() const;

  /// Shipped lessons are always trusted.
  bool trusts(const Lesson& lesson) const { return trusts(lesson.file.parent_path()); }
  void trust(const Lesson& lesson) { trust(lesson.file.parent_path()); }
  /// A lesson's or a project's.
  bool trusts(const std::filesystem::path& folder) const;
  void trust(const std::filesystem::path& folder);
  /// It is no longer trusted, nor recent. What was done in its lesson is kept.
  void forget(const std::filesystem::path& folder);

  bool has_seen_tour() const;
  void set_tour_seen();

  /// Clears the lessons' progress and the bookmark, once a backup is written. A notice says how it went.
  void reset();
  /// Looks, in the background, for what other windows have saved.
  void refresh();

  /// What the learner should be told, once each: a file that was set aside, or a save that failed. They are prose.
  /// Call once a frame.
  std::vector<std::string> take_notices();

 private:
  struct Change {
    std::function<void(ProgressData&)> make;
    /// Set for one that a later reset undoes: when it was made, and the latest reset that was known then.
    std::int64_t made_at = 0;
    std::int64_t known_reset = 0;

    void apply(ProgressData& data) const;
  };
  enum class Scope : std::uint8_t { until_reset, lasting };

  const std::filesystem::path& canonical(const std::filesystem::path& folder) const;
  bool is_shipped(const std::filesystem::path& folder) const;
  void change(Scope scope, std::function<void(ProgressData&)> make);
  void request();
  void tell(const std::string& notice);
  /// One exchange with the file.
  void synchronise();
  void work(const std::stop_token& closing);

  mutable std::map<std::filesystem::path, std::filesystem::path> canonical_;
  std::filesystem::path shipped_;
  std::optional<Bookmark> own_bookmark_;  ///< The latest that this window set.
  std::function<void()> on_change_;
  std::optional<ProgressFile> file_;
  std::string problem_;  ///< Why the last exchange failed.

  mutable std::mutex mutex_;  ///< Guards what follows. It is never held while the disk is used.
  std::condition_variable_any changed_;
  ProgressData data_;
  std::vector<Change> unsaved_;
  std::vector<std::string> notices_;
  bool wants_reset_ = false;
  bool is_requested_ = false;
  std::jthread thread_;
};

}  // namespace warpstep::course
