// The exercise that is open: checking the learner's answer, and the help that they have asked for.
#pragma once

#include "core/base/latest_task.h"
#include "core/session/open_program.h"

namespace warpstep::session {

class OpenExercise {
  struct Request {
    SharedLesson lesson;
    std::string text;
    std::uint32_t seed = 0;

    bool operator==(const Request& other) const { return lesson == other.lesson && seed == other.seed; }
  };
  using Checker = LatestTask<Request, course::Verdict>;

 public:
  OpenExercise(RunView& run, OpenProgram& program);
  /// Call whatever is shown, so that a pass is noted. The rest needs an exercise to be open.
  void update();

  /// Starts to judge the text as it now stands.
  void check();
  void stop_checking();
  /// Where nothing can be checked, the learner's word is taken.
  void mark_passed() { program_.progress.add(*lesson_, {.has_passed = true}); }
  bool is_checking() const { return request_ && !reply_; }
  /// Null until a check has ended.
  const Checker::Reply* result() const { return reply_.get(); }
  bool is_edited_since_check() const { return request_ && checked_revision_ != program_.files.revision(); }
  /// One of the result's, for stepping through.
  course::ChosenCase case_of(std::size_t index) const;

  const course::Exercise& exercise() const { return *lesson_->exercise; }
  course::LessonProgress progress() const { return program_.progress.of(*lesson_); }
  int hints_shown() const { return hints_shown_; }
  bool has_hint() const { return hints_shown_ < std::ssize(exercise().hints); }
  void show_hint() { program_.progress.add(*lesson_, {.hints_shown = ++hints_shown_}); }
  bool may_see_solution() const { return !has_hint() || progress().has_passed || progress().has_seen_solution; }
  void toggle_solution();
  /// While it is shown.
  const std::optional<std::string>& solution() const { return solution_; }

 private:
  OpenProgram& program_;
  Checker checker_;
  SharedLesson lesson_;
  std::optional<Request> request_;
  std::shared_ptr<const Checker::Reply> reply_;
  std::uint64_t checked_revision_ = 0;
  int hints_shown_ = 0;
  std::optional<std::string> solution_;
};

}  // namespace warpstep::session
