// The file that holds a learner's progress, which several windows share. docs/learning.md gives the format.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/files.h"

namespace warpstep::course {

constexpr int progress_format = 1;

struct LessonProgress {
  std::set<std::string> finished;  ///< The programs that were stepped to their ends.
  int hints_shown = 0;
  bool has_seen_solution = false;
  bool has_passed = false;

  bool operator==(const LessonProgress&) const = default;
};

/// Where the learner was.
struct Bookmark {
  std::string lesson;   ///< Its key.
  std::string program;  ///< An id; empty for the exercise.
  std::size_t step = 0;

  bool operator==(const Bookmark&) const = default;
};

/// A lesson that was not shipped.
struct RecentFolder {
  std::filesystem::path folder;  ///< Canonical.
  std::string title;

  bool operator==(const RecentFolder&) const = default;
};

struct ProgressData {
  std::map<std::string, LessonProgress> lessons;  ///< By key. Each that was ever opened is here.
  std::optional<Bookmark> bookmark;
  std::set<std::filesystem::path> trusted;  ///< Canonical.
  std::vector<RecentFolder> recent;         ///< The latest first.
  bool has_seen_tour = false;
  std::int64_t reset_at = 0;  ///< In microseconds since 1970; 0 for never.

  bool operator==(const ProgressData&) const = default;
};

class NewerProgress : public UserError {
 public:
  using UserError::UserError;
};

/// For one thread at a time. All functions wait for the disk, and throw UserError.
class ProgressFile {
 public:
  using Tell = std::function<void(const std::string&)>;

  ProgressFile(const std::filesystem::path& folder, Tell tell)
      : path_(folder / "progress.json"), tell_(std::move(tell)) {}

  /// A damaged file is set aside, which is told, and what was last read from it takes its place. Throws NewerProgress.
  ProgressData read();
  /// Reads, changes and writes, while no other process does. Returns what the file then holds.
  ProgressData update(const std::function<void(ProgressData&)>& change);
  /// Writes a file that could be renamed to take this one's place, and returns its path. Call it within `update`.
  std::filesystem::path back_up(const ProgressData& data) const;

 private:
  /// Empty when it is damaged.
  std::optional<ProgressData> load() const;
  std::filesystem::path unused_name(const char* kind) const;

  std::filesystem::path path_;
  Tell tell_;
  ProgressData last_;
};

}  // namespace warpstep::course
