// Where the learner's edits are kept:
//
//   edits/1/lessons/KEY/NAME     their copy of a lesson's file
//   edits/1/scratch/scratch.cu
//   edits/1/unsaved/NAME-DIGEST/WINDOW/draft   text that its file does not hold yet
//   edits/1/backups/             text that a reset, or a change from outside, replaced
#pragma once

#include <vector>

#include "core/base/files.h"

namespace warpstep::editing {

using Notices = std::vector<std::string>;

/// Holds off other Warpsteps that lock the same folder, where the file system has locks. Makes the folder.
FileLock lock_folder(const std::filesystem::path& folder);

/// One window's unsaved text for one file. Other windows leave it alone for as long as this lives.
class Draft {
 public:
  /// `base` is what the file held when the text was typed. Throws UserError.
  void keep(std::string_view base, std::string_view text);
  void drop();

 private:
  friend class Drafts;

  std::filesystem::path file_;
  std::filesystem::path shelf_;   ///< Of all drafts of that file.
  std::filesystem::path folder_;  ///< Of this one; empty while there is none.
  FileLock lock_;
};

class Drafts {
 public:
  /// What a window left behind.
  struct Orphan {
    Draft draft;
    std::string text;
    bool fits = false;  ///< The file has not changed since.
  };

  explicit Drafts(const std::filesystem::path& user_data) : root_(user_data / "edits/1") {}

  /// Names the edits of any newer Warpstep, which are never touched.
  Notices survey() const;
  std::filesystem::path copy_of(const std::string& lesson_key, const std::filesystem::path& original) const;
  std::filesystem::path scratch() const { return root_ / "scratch/scratch.cu"; }

  Draft new_draft(const std::filesystem::path& file) const;
  /// The latest first. `base` is what the file holds now. A damaged draft is set aside and a newer one left alone.
  std::vector<Orphan> orphans_of(const std::filesystem::path& file, std::string_view base, Notices& notices) const;
  /// Returns the new file. Throws UserError.
  std::filesystem::path back_up(const std::filesystem::path& file, std::string_view text) const;
  /// Sets aside whatever stands where a folder on the way to `file` should be, if that is in the store.
  void clear_way(const std::filesystem::path& file, Notices& notices) const;
  /// Renames something damaged, and says so.
  static void set_aside(const std::filesystem::path& path, Notices& notices);

 private:
  std::filesystem::path root_;
};

}  // namespace warpstep::editing
