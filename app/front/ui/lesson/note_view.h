// A lesson's note, and its question.
#pragma once

#include "core/session/lesson_notes.h"
#include "front/ui/kit/prose.h"

namespace warpstep::ui {

/// Returns the part of the column that explains the answers given so far, if there is one.
std::optional<Rect> draw_note(Column& column, const RunView& run, LessonNotes& notes);
/// The latest note, over the steps that have none of their own.
void draw_earlier_note(Column& column, const LessonNotes& notes);

}  // namespace warpstep::ui
