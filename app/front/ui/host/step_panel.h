// The words about this step: the lesson's note, what happened, and the findings.
#pragma once

#include "front/ui/kit/widgets.h"
#include "front/ui/lesson/note_view.h"

namespace warpstep::ui {

class StepPanel {
 public:
  /// True when the learner asks for the view that the note names.
  bool draw(const Painter& painter, Rect area, RunView& run, LessonNotes& notes);

 private:
  bool draw_step(Column& column, RunView& run, LessonNotes& notes, const ScrollArea& scroll);

  LessonNotes::Answer answer_;
  int frames_to_show_ = 0;  ///< For a new answer. Its height takes a frame to be known.
};

}  // namespace warpstep::ui
