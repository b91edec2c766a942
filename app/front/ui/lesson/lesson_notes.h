// A lesson's voice within one run: the note for the step, its question, and the way to the next note.
#pragma once

#include "front/ui/kit/prose.h"
#include "front/ui/state/run_view.h"

namespace warpstep::ui {

class LessonNotes {
 public:
  /// Call once a frame, before the rest.
  void follow(RunView& scene);

  /// The step's own note, with its values filled in; or null.
  const course::Note* note() const { return note_ && note_step_ == cursor_ ? &*note_ : nullptr; }
  /// Whether a question waits for its answer, so that nothing else should give it away.
  bool is_asking() const;
  void reveal();

  /// Returns the part of the column that a new answer should bring into view, if there is one.
  std::optional<Rect> draw_note(Column& column, const RunView& scene);
  /// The latest note, over the steps that have none of their own.
  void draw_earlier_note(Column& column) const;

  /// Runs on to the next step that has a note, or to the end.
  void go_to_next_note(RunView& scene) const;
  void go_to_previous_note(RunView& scene) const;

 private:
  struct Answer {
    std::set<std::size_t> tried;
    std::optional<std::size_t> latest;
    bool is_revealed = false;
  };

  std::optional<Rect> draw_question(Column& column, const RunView& scene);
  void choose(const RunView& scene, std::size_t choice);

  std::vector<const course::Note*> placed_;
  std::optional<course::Note> note_;  ///< The latest so far.
  std::size_t note_step_ = 0;
  std::size_t cursor_ = 0;
  std::map<std::size_t, Answer> answers_;  ///< By step.
  int run_ = 0;
  int frames_to_show_ = 0;
};

}  // namespace warpstep::ui
