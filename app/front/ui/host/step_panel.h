// The words: the lesson's prose, what the step did, and what was found.
#pragma once

#include "front/ui/kit/widgets.h"
#include "front/ui/lesson/lesson_notes.h"

namespace warpstep::ui {

/// True when the learner asks for the view that the step's note offers.
bool draw_step_words(const Painter& painter, Rect area, RunView& scene, LessonNotes& guide);

}  // namespace warpstep::ui
