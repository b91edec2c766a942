// All that a window has open, which of its screens shows, and the ways from one to another.
#pragma once

#include <deque>

#include "core/session/open_exercise.h"
#include "core/session/open_project.h"
#include "core/session/recording_saver.h"
#include "core/session/run_navigator.h"

namespace warpstep::session {

enum class Screen : std::uint8_t { home, program, diff, reference, help };

/// A lesson's tabs are its programs, then its diff and its exercise where it has them.
struct LessonTab {
  enum class Kind : std::uint8_t { program, diff, exercise } kind = Kind::program;
  std::size_t variant = 0;
  std::string label;
};

/// What a window starts with.
struct Start {
  std::filesystem::path share;      ///< The folder of Warpstep's own lessons, fonts and shaders.
  std::filesystem::path user_data;  ///< When it is empty, nothing is kept, and no lesson needs to be trusted.
  std::vector<course::Lesson> lessons;
  std::vector<std::string> notices;
  /// Without one, it starts at the list of lessons. One for a project need not have its sources yet.
  std::optional<RunRequest> request;
  std::optional<course::Lesson> lesson;
  LessonTab tab;
  std::size_t step = 0;
  std::uint32_t launch = 0;  ///< To open inside, or 0.
  KernelView view = KernelView::grid;
  std::optional<Comparison::Choice> compared;
  bool is_presenting = false;
};

/// Where a link leads. Without a lesson, it is a place in the run that is open.
struct Destination {
  std::string lesson;
  std::string program;
  LessonTab::Kind tab = LessonTab::Kind::program;
  course::SliderValues values;
  std::size_t step = 0;
  std::uint32_t launch = 0;  ///< To open inside, or 0.
  KernelView view = KernelView::grid;
};

/// For one thread. Opening something takes effect in `update`, since the views hold on to what was open while they
/// draw. What cannot be opened gives a notice.
class Navigator {
 public:
  Navigator(const Backend& backend, TaskPool& pool, const Start& start);

  /// Call between frames. True when there is something new to show.
  bool update(std::chrono::steady_clock::time_point now);
  /// Whether anything is still on its way to where it was sent.
  bool is_busy() const { return player.is_busy() || comparison.is_busy() || in_run.is_busy() || run.pool.busy != 0; }

  Screen screen() const { return screen_; }
  void show(Screen screen) {
    later_ = [this, screen] { screen_ = screen; };
  }
  /// Back to the program, or to the lessons when none is open.
  void leave_screen() { show(player.is_open() ? Screen::program : Screen::home); }
  void toggle(Screen screen) { screen_ == screen ? leave_screen() : show(screen); }
  std::string title() const;

  const std::vector<course::Lesson>& lessons() const { return lessons_; }
  /// It is read again, since its author may have changed it. A newcomer gets the tour without asking.
  void open_lesson(const std::filesystem::path& folder, const course::Bookmark& place = {}, bool with_tour = false);
  /// Source files, a project, a recording, a lesson, or a folder of lessons, which are added to the list.
  void open_paths(const std::vector<std::filesystem::path>& paths);
  void open_scratch();
  void open_case(std::size_t index);
  /// After whatever else was asked for since the last update.
  void go_to(Destination place) { destination_ = std::move(place); }

  std::vector<LessonTab> tabs() const;
  std::size_t current_tab() const;
  void open_tab(const LessonTab& tab);
  /// Names what follows the open tab; empty outside a lesson.
  std::string onward() const;
  void next_tab();
  void previous_tab();
  /// As RunNavigator's, and on to the next tab or the one before where the run has no more.
  void go_on();
  void go_back();

  /// The lesson that waits for the learner's trust, or null.
  const course::Lesson* untrusted() const { return untrusted_.get(); }
  void answer_trust(bool is_trusted);
  bool is_touring() const { return is_touring_ && screen_ == Screen::program && !later_; }
  void end_tour();

  Player player;
  Comparison comparison;
  RunView run;
  OpenProgram program;
  OpenProject project;
  RunNavigator in_run{run, program};
  OpenExercise exercise{run, program};
  RecordingSaver recorder{run, program};
  std::deque<std::string> notices;  ///< For the learner to dismiss, the oldest first.

 private:
  std::size_t notify(const std::vector<std::string>& texts);
  /// The lesson after the open one, or null.
  const course::Lesson* next_lesson() const;
  /// Runs `open` once the learner trusts the lesson.
  void with_trust(const course::Lesson& lesson, std::function<void(SharedLesson)> open);
  void load_lesson(const std::filesystem::path& folder, const course::Bookmark& place = {});
  void load_folder(const std::filesystem::path& folder);
  void load_project(const std::filesystem::path& build_file);
  void open_destination(const Destination& place);
  void open_requested();

  std::vector<course::Lesson> lessons_;
  Screen screen_ = Screen::home;
  bool is_touring_ = false;
  bool asks_for_trust_;
  std::function<void()> later_;
  std::optional<Destination> destination_;
  SharedLesson untrusted_;
  std::function<void(SharedLesson)> once_trusted_;
};

}  // namespace warpstep::session
