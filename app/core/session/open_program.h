// What the learner has open: a lesson's program, its exercise, or files of their own. It keeps the run in line with
// their edits and sliders, and notes their progress.
#pragma once

#include "core/base/files.h"
#include "core/course/lesson_runs.h"
#include "core/course/progress.h"
#include "core/course/verdict.h"
#include "core/session/open_fixes.h"

namespace warpstep::session {

using SharedLesson = std::shared_ptr<const course::Lesson>;

/// Empty when it cannot be read, which is for a run to report.
std::string text_of(const std::filesystem::path& file);

class OpenProgram {
 public:
  /// With an empty `user_data`, nothing is saved.
  OpenProgram(RunView& run, const std::filesystem::path& user_data, const std::filesystem::path& shipped_lessons);

  void open_files(RunRequest request);
  void open_scratch();
  /// For a file without a `main`. Writes one beside it, unless that was done before, and opens that. Throws UserError.
  void open_harness();
  /// `request` gives the flags, the profile and the arguments, where they are not the program's own.
  void open_program(SharedLesson lesson, std::size_t variant, std::optional<RunRequest> request = {});
  /// The lesson must have one.
  void open_exercise(SharedLesson lesson);
  /// Runs the open exercise as the checker did, on one of its cases.
  void open_case(const course::ChosenCase& chosen);
  /// From the text as it is now. It takes effect in `update`.
  void restart() { wants_restart_ = true; }
  bool is_restarting() const { return wants_restart_; }
  /// Whether lesson.toml has changed since the lesson was opened.
  bool is_lesson_rewritten() const { return text_of(lesson_->file) != lesson_text_; }
  bool is_case() const { return case_failure_.has_value(); }

  /// Call between frames.
  void update();

  /// Null for files of the learner's own.
  const SharedLesson& lesson() const { return lesson_; }
  /// Empty unless a lesson's program is open.
  std::optional<std::size_t> variant() const { return variant_; }
  /// Tells the view what the lesson says about the run.
  void describe(RunView& run) const;
  bool is_exercise() const { return lesson_ && !variant_; }
  /// Whether the exercise's task shows: beside the editor, or beside the starter where nothing can be edited.
  bool is_at_task() const { return is_exercise() && (files.is_editing() || reads_task_); }
  void show_task(bool shows);
  /// Whether an edit or a slider has made the lesson's program differ from what its prose describes.
  bool is_changed() const { return is_changed_; }

  struct Slider {
    const course::Parameter* parameter = nullptr;
    std::int64_t value = 0;
    std::int64_t usual = 0;
  };
  /// Those that the open program has.
  const std::vector<Slider>& sliders() const { return sliders_; }
  /// Takes effect in `update`, and holds for the lesson's other programs too.
  void slide(const Slider& slider, std::int64_t value);
  /// Those that a slider does not offer are passed over.
  void slide(const course::SliderValues& values);

  OpenFiles files;
  OpenFixes fixes;
  course::Progress progress;

 private:
  void take(SharedLesson lesson, std::optional<std::size_t> variant, RunRequest request);
  void run();
  void apply_sliders(RunRequest& request);
  const std::filesystem::path& new_folder() { return *(folder_ = player_.backend().make_temporary_folder()); }
  void note_progress();
  bool is_behind_editor();

  Player& player_;
  Comparison& comparison_;
  SharedLesson lesson_;
  std::optional<std::size_t> variant_;
  std::string lesson_text_;
  RunRequest request_;
  course::SliderValues slid_;
  std::vector<Slider> sliders_;
  std::shared_ptr<const std::filesystem::path> folder_;  ///< For a text that the sliders or the checker made.
  std::string text_;                                     ///< The first file, when it was last run.
  std::pair<int, const Step*> noted_;
  std::shared_ptr<const Program> examined_;  ///< The failed program that `lacks_main_` is about.
  bool lacks_main_ = false;
  int first_change_ = 0;
  bool is_changed_ = false;
  bool has_slid_ = false;
  bool wants_restart_ = false;
  std::optional<std::string> case_failure_;  ///< While a case is open.
  bool was_editing_ = false;
  bool reads_task_ = false;
};

}  // namespace warpstep::session
