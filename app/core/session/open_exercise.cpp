#include "core/session/open_exercise.h"

#include <random>

namespace warpstep::session {

OpenExercise::OpenExercise(RunView& run, OpenProgram& program)
    : program_(program),
      checker_(run.pool, [&backend = run.player.backend()](const Request& request, const auto& stop, const auto&) {
        return backend.check_exercise(*request.lesson->exercise, request.text, request.seed, stop);
      }) {}

void OpenExercise::update() {
  if (is_checking()) {
    reply_ = checker_.reply_to(*request_);
    if (reply_ && reply_->answer.passed()) program_.progress.add(*request_->lesson, {.has_passed = true});
  }
  if (!program_.is_exercise() || std::exchange(lesson_, program_.lesson()) == program_.lesson()) return;
  stop_checking();
  solution_.reset();
  hints_shown_ =
      progress().has_passed ? 0 : std::min(progress().hints_shown, static_cast<int>(exercise().hints.size()));
}

void OpenExercise::check() {
  reply_.reset();
  request_ = Request{lesson_, text_of(program_.files.save()), std::random_device()()};
  program_.files.set_editing(true);
  // That brings the editor's marks up to date, and puts a compile error at its line.
  program_.restart();
  checked_revision_ = program_.files.revision();
  checker_.ask(*request_);
}

void OpenExercise::stop_checking() {
  checker_.drop();
  request_.reset();
  reply_.reset();
}

course::ChosenCase OpenExercise::case_of(std::size_t index) const {
  return {course::make_trial(exercise(), request_->text, request_->seed), index, reply_->answer.cases[index].reason()};
}

void OpenExercise::toggle_solution() {
  if (std::exchange(solution_, std::nullopt)) return;
  solution_ = text_of(exercise().solution);
  program_.progress.add(*lesson_, {.has_seen_solution = true});
}

}  // namespace warpstep::session
