// Everything in the window: which screen shows, and the ways from one to another.
#pragma once

#include "front/ui/home/home_screen.h"
#include "front/ui/home/open_dialog.h"
#include "front/ui/kit/notices.h"
#include "front/ui/lesson/diff_screen.h"
#include "front/ui/shell/program_screen.h"

#include "front/ui/home/reference_screen.h"
#include "front/ui/lesson/trust_prompt.h"
#include "front/ui/shell/window.h"

namespace warpstep::ui {

class Shell {
 public:
  Shell(session::Player& player, session::Comparison& comparison, session::TaskPool& background,
        const WindowRequest& request);

  /// Source files, a recording, or a lesson's folder. What cannot be opened gives a notice.
  void open_paths(const std::vector<std::filesystem::path>& paths);

  /// May switch `look`'s theme, which takes effect in the next frame.
  void draw(const Painter& painter, Rect area, Look& look);
  /// Call between frames. Opening something waits until then, since the panels hold on to what was open.
  /// True when there is something new to show.
  bool update();

  const ProgramScreen& program() const { return program_; }
  bool is_presenting() const { return is_presenting_; }
  std::string title() const;

 private:
  enum class Screen : std::uint8_t { home, program, diff, reference, help };

  /// A lesson's tabs are its programs, then its diff and its exercise where it has them.
  struct Tab {
    enum class Kind : std::uint8_t { program, diff, exercise } kind = Kind::program;
    std::size_t variant = 0;
    std::string label;
  };
  std::vector<Tab> tabs() const;
  std::size_t current_tab(const std::vector<Tab>& all) const;
  void open_tab(const Tab& tab);
  /// The lesson after the open one, or null.
  const course::Lesson* next_lesson() const;
  std::string onward() const;
  void go_on();
  void go_back();

  void open_request(const WindowRequest& request);
  /// Runs `open` once the learner trusts the lesson.
  void with_trust(const course::Lesson& lesson, std::function<void(SharedLesson)> open);
  void open_lesson(const course::Lesson& lesson, const course::Bookmark& place = {});
  /// One lesson is opened. Several are added to the home screen.
  void open_folder(const std::filesystem::path& folder);
  void open_scratch();
  /// For its author, who restarts to see a change to lesson.toml.
  void reread_lesson();
  void show(Screen screen);
  void leave_screen();
  void follow(const HomeScreen::Wish& wish);
  void draw_screen(const Painter& painter, Rect area);
  void draw_dialogs(const Painter& painter, Rect area);

  // In toolbar.cpp.
  void draw_toolbar(const Painter& painter, Rect area, Look& look);
  void draw_device(const Painter& painter, Rect& area, bool is_roomy);
  void draw_tabs(const Painter& painter, Rect area);
  void follow_keys(bool may_leave);

  session::Player& player_;
  session::Comparison& comparison_;
  std::vector<course::Lesson> lessons_;
  OpenProgram desk_;
  Screen screen_ = Screen::home;
  bool is_presenting_ = false;
  bool is_blanked_ = false;
  bool is_touring_ = false;
  bool asks_for_trust_ = true;
  std::function<void()> later_;
  SharedLesson untrusted_;
  std::function<void(SharedLesson)> once_trusted_;

  HomeScreen home_;
  ProgramScreen program_;
  DiffScreen diff_;
  ReferenceScreen reference_;
  Notices notices_;
  Tour tour_;
  TrustPrompt trust_;
  OpenDialog open_dialog_;
};

}  // namespace warpstep::ui
