// A lesson's notes within one run: the one for the step, its question, and the way to the next.
#pragma once

#include <map>
#include <set>

#include "core/session/run_view.h"

namespace warpstep::session {

class LessonNotes {
 public:
  struct Answer {
    std::set<std::size_t> tried;
    std::optional<std::size_t> latest;
    bool is_revealed = false;

    bool operator==(const Answer&) const = default;
  };

  explicit LessonNotes(RunView& run) : run_(run) {}
  /// Call after each update of the player.
  void follow();

  /// The step's own note, with its values filled in; or null.
  const course::Note* note() const { return note_step_ == cursor_ ? latest() : nullptr; }
  /// The latest so far, and its step.
  const course::Note* latest() const { return note_ ? &*note_ : nullptr; }
  std::size_t latest_step() const { return note_step_; }

  /// Whether a question waits for its answer, so that nothing else should give it away.
  bool is_asking() const { return note() != nullptr && note_->question && !answer().is_revealed; }
  Answer answer() const { return answers_.contains(cursor_) ? answers_.at(cursor_) : Answer(); }
  /// The step must have a question.
  void choose(std::size_t choice);
  void reveal() { answers_[cursor_].is_revealed = true; }

  /// Runs on to the next step that has a note, or to the end.
  void go_to_next_note() const;
  void go_to_previous_note() const;

 private:
  RunView& run_;
  std::vector<const course::Note*> placed_;
  std::optional<course::Note> note_;
  std::size_t note_step_ = 0;
  std::size_t cursor_ = 0;
  std::map<std::size_t, Answer> answers_;  ///< By step.
  int run_number_ = 0;
};

}  // namespace warpstep::session
