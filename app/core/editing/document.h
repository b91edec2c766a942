// A text that is being edited, and its file. Neither what is typed here nor what another program saves is ever lost.
#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "core/editing/drafts.h"
#include "core/editing/text_buffer.h"

namespace warpstep::editing {

/// Empty when there is no such file. Throws UserError when it cannot be read, or is not text that could be compiled.
std::optional<std::string> read_text(const std::filesystem::path& file);

/// For one thread. Only the constructor throws; other failures become notices.
class Document {
 public:
  /// With `original` or `blank`, the file is Warpstep's and is saved as it is typed. Otherwise it is the learner's own,
  /// and what is typed goes to a draft until `save`.
  struct Place {
    std::filesystem::path file;
    std::filesystem::path original;  ///< Stands for the file while there is none. It is never written.
    std::string blank;               ///< What a new file holds.
  };

  /// Brings back what a window left unsaved. `on_change` is called from another thread when `update` has work to do.
  /// Throws UserError.
  Document(Drafts drafts, Place place, std::function<void()> on_change);
  /// As `keep`. What cannot be kept goes to the temporary folder, and stderr says where.
  ~Document();

  TextBuffer& buffer() { return buffer_; }
  const std::string& text() const { return buffer_.text(); }
  const Place& place() const { return place_; }
  bool is_own() const { return place_.original.empty() && place_.blank.empty(); }
  /// What the file held when it was last read or written.
  const std::string& saved_text() const { return base_; }
  bool has_edits() const { return text() != base_; }
  /// Whether `reset` would change it.
  bool differs_from_start() const { return !is_own() && text() != start_; }
  /// Why the latest save failed, if it did.
  const std::string& problem() const { return problem_; }

  /// Call once a frame. Keeps what is typed, in the background, and takes in a change that was suspected.
  /// True when someone else has changed the file.
  bool update();
  void suspect_change() { is_suspect_ = true; }
  /// Keeps what is typed, now. The learner's own file is not written.
  void keep();
  /// Writes the file. If someone else has changed it, theirs stays and the text from here goes to a backup.
  /// True when the file and the text then agree.
  bool save();
  /// As `save`, and the file exists even if it is no different from the original.
  bool make_file();
  /// Backs the text up, and then replaces and keeps it. Without a backup, nothing changes.
  void replace(std::string_view text);
  void reset() { replace(std::string(start_)); }

  Notices take_notices() { return std::exchange(notices_, {}); }

 private:
  enum class Target : std::uint8_t { draft, file };
  struct Outcome {
    std::optional<std::string> written;
    bool is_kept = true;  ///< In the file or in the draft.
    bool has_changed_outside = false;
    std::string problem;
  };

  std::optional<std::string> read_disk() const;
  void recover();
  /// Also runs in the background, where it alone uses `draft_`, and `base_` and `start_` do not change.
  Outcome store(const std::string& text, Target target);
  Target usual_target() const { return is_own() ? Target::draft : Target::file; }
  void take(Outcome outcome);
  void finish_job();
  bool refresh();
  void fail(const std::string& problem);
  std::string name() const { return place_.file.filename(); }

  Drafts drafts_;
  Place place_;
  std::function<void()> on_change_;
  std::string start_;
  std::string base_;
  TextBuffer buffer_;
  Draft draft_;
  std::uint64_t stored_revision_ = 0;
  bool is_suspect_ = false;
  bool is_kept_ = true;
  std::string problem_;
  Notices notices_;

  Outcome job_outcome_;
  std::atomic<bool> is_job_done_ = true;
  std::jthread job_;
};

}  // namespace warpstep::editing
