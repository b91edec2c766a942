// Asks where to save a recording of the run, runs on to its end, saves it in the background, and says how that went.
#pragma once

#include "front/ui/saving/save_report.h"

namespace warpstep::ui {

class RecordDialog {
 public:
  /// Does nothing unless the program has begun to run.
  void open(const RunView& scene, const course::Lesson* lesson);
  /// Call in each frame, open or not; Ctrl Shift S opens it. It stands on `corner`. The notes of `scene.variant` are
  /// saved under the title of `lesson`, if neither is null.
  void draw(const Painter& painter, Point corner, RunView& scene, const course::Lesson* lesson);

 private:
  struct Job {
    std::filesystem::path file;
    Profile profile = Profile::standard;
    std::optional<course::Lesson> lesson;
    bool may_replace = false;
    int run = 0;
    std::shared_ptr<const session::State> state;  ///< Null until the run has ended.
  };

  using Report = SaveReport;
  using Outcome = SaveReport::Outcome;

  /// What stands in the way, if anything does.
  static Report check(const Job& job);
  static Report save(const Job& job, const std::stop_token& stop);
  bool is_busy() const { return report_.outcome == Outcome::running || report_.outcome == Outcome::saving; }
  std::filesystem::path file() const;
  void start(const RunView& scene, const course::Lesson* lesson, bool may_replace);
  void advance(RunView& scene);
  void conclude(Report report);
  void fill(Menu& menu, const Theme& theme, RunView& scene, const course::Lesson* lesson);

  Menu::State menu_;
  std::string name_;
  bool keeps_notes_ = true;
  std::shared_ptr<const Job> job_;
  Report report_;
  bool is_report_seen_ = true;
  std::optional<session::LatestTask<std::shared_ptr<const Job>, Report>> saver_;
};

}  // namespace warpstep::ui
