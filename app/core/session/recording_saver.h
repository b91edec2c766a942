// Runs the open program on to its end, and saves a recording of it, by itself or in a web page.
#pragma once

#include "core/session/open_program.h"
#include "core/session/save_task.h"

namespace warpstep::session {

class RecordingSaver {
 public:
  RecordingSaver(RunView& run, const OpenProgram& program) : task(run.pool), run_(run), program_(program) {}

  /// Whether the program has begun to run.
  bool can_record() const { return run_.step() != nullptr && run_.state().phase != Phase::failed; }
  /// Whether a lesson's notes still fit the program, and so may be saved with it.
  bool has_notes() const { return lesson() && run_.variant != nullptr && !run_.is_changed; }
  /// Suggests a name, unless there is still something to tell about the last one. A page opens at `place`.
  void prepare(recording::Form form = recording::Form::plain, Link place = {});
  bool is_page() const { return form_ == recording::Form::page; }
  std::filesystem::path file() const;
  void start(bool may_replace);
  /// Call after each update of the player.
  void update();

  std::string name;
  bool keeps_notes = true;
  SaveTask task;

 private:
  struct Job {
    std::filesystem::path file;
    std::optional<course::Lesson> lesson;
    bool may_replace = false;
    int run = 0;
    recording::Form form = recording::Form::plain;
    Link place;
  };

  const SharedLesson& lesson() const { return program_.lesson() ? program_.lesson() : run_.state().lesson; }
  bool may_write(const Job& job);

  RunView& run_;
  const OpenProgram& program_;
  recording::Form form_ = recording::Form::plain;
  Link place_;
  std::optional<Job> waiting_;  ///< For the run to end.
};

}  // namespace warpstep::session
