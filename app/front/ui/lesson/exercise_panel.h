// Beside the editor: an exercise's task, its hints and solution, and what the checker made of the learner's answer.
#pragma once

#include "front/ui/kit/prose.h"
#include "front/ui/state/open_program.h"
#include "live/local/attempt.h"

namespace warpstep::ui {

class ExercisePanel {
 public:
  ExercisePanel(session::TaskPool& background, const toolchain::Installation& installation);

  /// Starts to judge the open exercise as it now stands.
  void check(OpenProgram& desk);
  bool is_checking() const { return request_ && !reply_; }
  void stop_checking();
  /// Call once a frame, whatever is shown, so that a pass is noted.
  void update(OpenProgram& desk);

  struct Wish {
    std::optional<course::ChosenCase> case_to_step;
    bool goes_on = false;
  };
  /// `onward` names what follows the lesson.
  Wish draw(const Painter& painter, Rect area, OpenProgram& desk, const std::string& onward);

 private:
  struct Request {
    SharedLesson lesson;
    std::string text;
    std::uint32_t seed = 0;

    bool operator==(const Request& other) const { return lesson == other.lesson && seed == other.seed; }
  };
  using LatestTask = session::LatestTask<Request, course::Verdict>;

  void draw_result(Column& column, const course::Exercise& exercise, const std::string& onward, Wish& wish);
  /// Returns where its latest piece starts.
  float draw_help(Column& column, OpenProgram& desk);
  void draw_buttons(const Painter& painter, Rect row, OpenProgram& desk);

  LatestTask inquiry_;
  SharedLesson lesson_;
  std::optional<Request> request_;
  std::shared_ptr<const LatestTask::Reply> reply_;
  std::uint64_t checked_revision_ = 0;
  int hints_shown_ = 0;
  std::optional<std::string> solution_;  ///< While it is shown.
  enum class Part : std::uint8_t { task, result, help } wanted_ = Part::task;
  int frames_to_scroll_ = 0;
};

}  // namespace warpstep::ui
