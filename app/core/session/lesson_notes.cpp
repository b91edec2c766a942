#include "core/session/lesson_notes.h"

#include <utility>

#include "core/course/lesson.h"
#include "core/course/quotes.h"

namespace warpstep::session {

void LessonNotes::follow() {
  const bool is_new_run = std::exchange(run_number_, run_.player.run_number()) != run_.player.run_number();
  if (is_new_run) answers_.clear();
  if (run_.variant == nullptr || run_.step() == nullptr) {
    placed_.clear();
    note_.reset();
    return;
  }
  const Steps& steps = run_.trace().steps;
  const bool has_grown = is_new_run || placed_.size() != steps.size();
  if (has_grown) placed_ = course::place_notes(*run_.variant, run_.sources(), steps);
  if (std::exchange(cursor_, run_.player.cursor()) == run_.player.cursor() && !has_grown) return;

  for (note_step_ = cursor_; note_step_ > 0 && placed_[note_step_] == nullptr;) --note_step_;
  note_.reset();
  if (placed_[note_step_] == nullptr) return;
  note_ = course::fill_values(*placed_[note_step_], {run_.sources(), run_.past().first(note_step_ + 1), run_.device()});
  // Its right answer is the original program's.
  if (run_.is_changed) note_->question.reset();
  if (note() == nullptr || note_->buffer.empty()) return;
  if (const Region* buffer = course::buffer_named(*run_.step(), note_->buffer)) run_.selection.buffer = buffer->id;
}

void LessonNotes::choose(std::size_t choice) {
  Answer& answer = answers_[cursor_];
  answer.latest = choice;
  // A class votes first, and the teacher reveals.
  if (run_.is_presenting && !answer.is_revealed) return;
  answer.tried.insert(choice);
  answer.is_revealed |= note_->question->choices[choice].is_right;
}

void LessonNotes::go_to_next_note() const {
  if (run_.variant == nullptr || !run_.player.can_go_forward()) return;
  const auto has_note = [variant = *run_.variant, program = run_.state().program](const Steps& steps,
                                                                                  std::size_t step) {
    return course::note_at(variant, program->sources, std::span(steps).first(step + 1)) != nullptr;
  };
  run_.player.go_to({.step = cursor_ + 1, .test = has_note});
}

void LessonNotes::go_to_previous_note() const {
  std::size_t step = std::max<std::size_t>(std::min(cursor_, placed_.size()), 1) - 1;
  while (step > 0 && placed_[step] == nullptr) --step;
  run_.player.go_to({step});
}

}  // namespace warpstep::session
