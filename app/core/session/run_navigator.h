// The ways through one run: from note to note, into a launch and out again, and to the writer of a cell.
#pragma once

#include "core/session/debug/debugger.h"
#include "core/session/debug/finder.h"
#include "core/session/debug/place_keeper.h"
#include "core/session/lesson_notes.h"
#include "core/session/open_history.h"
#include "core/session/open_launch.h"
#include "core/session/open_program.h"
#include "core/session/speed_study.h"

namespace warpstep::session {

/// What a projector shows large.
enum class Enlarged : std::uint8_t { automatic, source, memory, buffers, output };

/// What opens or closes a launch takes effect in `update`, so a view may ask for it while it draws that launch.
class RunNavigator {
 public:
  RunNavigator(RunView& run, OpenProgram& program)
      : notes(run),
        history(run.pool),
        speed(run),
        debugger(run, *this),
        finder(run, *this, program.files),
        run_(run),
        program_(program) {}

  /// Call after each update of the player. True when there is something new to show.
  bool update(std::chrono::steady_clock::time_point now);

  /// Runs on to that launch, and opens it. For 0, it takes the launch that the step is about, or else the next.
  void enter_launch(std::uint32_t number) { wanted_launch_ = number; }
  /// The same for a run that may only just have been opened. For 0, it stays with the host.
  void arrive(std::uint32_t launch, KernelView view);
  /// Into the launch, at the view that the step's note names if it names one; or back to the host.
  void toggle_launch();
  void leave_launch() { is_inside_ = false; }
  void jump(const Jump& jump, KernelView view = KernelView::warp) { jump_ = {jump, view}; }
  /// The view that the step's note names. It must name one.
  void open_view_of_note();
  void show(KernelView view);
  /// Opens the history of a cell as it is at the host's step; or, given its region there, in the open launch.
  void ask_history(const figures::CellRef& cell, const Region* in_launch = nullptr);
  /// Opens the editor. Closing it comes back to the launch.
  void edit() { program_.files.set_editing(true); }

  /// To the next thing to see: an answer or a view for a class, or else the next note. False at the run's end.
  bool go_on();
  /// False at the first step.
  bool go_back();

  bool is_entering() const { return wanted_launch_.has_value(); }
  bool is_busy() const { return is_entering() || jump_ || debugger.is_busy() || finder.is_busy() || keeper_.is_busy(); }
  bool is_inside() const { return is_inside_; }
  /// Whether a note led inside, and so stays in view.
  bool is_guided() const { return is_guided_; }
  bool is_playing() const { return run_.player.is_playing() || (is_inside_ && launch_->warp.is_playing); }
  /// The one that was last inside, or null.
  const std::shared_ptr<OpenLaunch>& launch() const { return launch_; }
  /// The one that the learner is inside, or will be again when the editor closes; or null.
  const OpenLaunch* visited_launch() const { return is_inside_ || returns_inside_ ? launch_.get() : nullptr; }
  KernelView view() const { return view_; }
  /// For `Enlarged::automatic`, the panel that the step is about.
  Enlarged enlarged_panel() const;

  LessonNotes notes;
  OpenHistory history;
  SpeedStudy speed;
  Debugger debugger;
  Finder finder;
  Enlarged enlarged = Enlarged::automatic;

 private:
  void start_run();
  void open(const std::shared_ptr<const Launch>& launch, std::size_t step);
  void close_launch();
  /// Both are false when the run has no such launch yet.
  bool open_number(std::uint32_t number);
  bool open_current();
  void seek_launch();
  void follow_jump(const Jump& jump, KernelView view);
  /// True when there is something new to show.
  bool update_debugging();
  void rest();

  RunView& run_;
  OpenProgram& program_;
  PlaceKeeper keeper_{run_, *this};
  std::pair<int, const Step*> shown_;
  std::shared_ptr<const Program> read_;  ///< The latest that was searched for a read of standard input.
  std::shared_ptr<OpenLaunch> launch_;
  KernelView view_ = KernelView::grid;
  bool is_inside_ = false;
  bool returns_inside_ = false;
  bool is_guided_ = false;
  bool seeks_fault_ = false;
  std::optional<std::uint32_t> wanted_launch_;
  bool is_arriving_ = false;  ///< `wanted_launch_` is for the run that the next update finds.
  std::optional<std::pair<Jump, KernelView>> jump_;
  std::size_t history_step_ = 0;            ///< The history closes when the learner moves on from here.
  std::optional<std::size_t> viewed_step_;  ///< The latest whose view was opened.
};

}  // namespace warpstep::session
