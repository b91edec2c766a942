// Beside the editor: an exercise's task, its hints and solution, and what the checker made of the learner's answer.
#pragma once

#include "core/figures/shown_lines.h"
#include "core/session/navigator.h"
#include "front/ui/kit/prose.h"

namespace warpstep::ui {

class ExercisePanel {
 public:
  explicit ExercisePanel(Navigator& navigator) : navigator_(navigator) {}
  void draw(const Painter& painter, Rect area);
  /// In the editor's place, where nothing can be edited.
  void draw_starter(const Painter& painter, Rect area);

 private:
  void draw_result(Column& column);
  /// Returns where its latest piece starts.
  float draw_help(Column& column);
  void draw_buttons(const Painter& painter, Rect row);

  Navigator& navigator_;
  OpenExercise& open_ = navigator_.exercise;
  ShownLines solution_;
  ShownLines starter_;
  std::filesystem::path starter_file_;
  /// What was last drawn. The part that has changed is brought into view.
  const course::Exercise* exercise_ = nullptr;
  std::pair<int, bool> help_;
  std::pair<bool, const void*> result_;
  enum class Part : std::uint8_t { task, result, help } wanted_ = Part::task;
  int frames_to_scroll_ = 0;
};

}  // namespace warpstep::ui
