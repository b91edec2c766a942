// Everything in the window: the toolbar, the screen that shows, and the dialogs over it.
#pragma once

#include "front/ui/home/home_screen.h"
#include "front/ui/home/open_dialog.h"
#include "front/ui/home/project_dialog.h"
#include "front/ui/home/reference_screen.h"
#include "front/ui/lesson/diff_screen.h"
#include "front/ui/lesson/panels.h"
#include "front/ui/shell/program_screen.h"

namespace warpstep::ui {

/// The keys, and what the diagram's marks mean.
void draw_help_screen(const Painter& outer, Rect area);

class Shell {
 public:
  Shell(Navigator& navigator, const std::filesystem::path& shaders)
      : navigator_(navigator),
        program_(navigator, shaders),
        open_dialog_(navigator.player.backend(), navigator.run.pool) {}

  /// May switch `look`'s theme, which takes effect in the next frame.
  void draw(const Painter& painter, Rect area, Look& look);

 private:
  void draw_notice(const Painter& painter, Rect& area);
  void draw_home(const Painter& painter, Rect area);
  void draw_screen(const Painter& painter, Rect area);
  void draw_dialogs(const Painter& painter, Rect area);
  void choose_file();
  void follow_keys(bool may_leave);
  // In toolbar.cpp.
  void draw_toolbar(const Painter& painter, Rect area, Look& look);
  void draw_device(const Painter& painter, Rect& area, bool is_roomy);
  void draw_save_buttons(const Painter& painter, Rect& area, bool is_shown);
  void draw_tabs(const Painter& painter, Rect area);

  Navigator& navigator_;
  bool is_blanked_ = false;
  session::Link copied_;    ///< The latest that went to the clipboard.
  std::size_t listed_ = 0;  ///< How many lessons the home screen last had.
  HomeScreen home_;
  ProgramScreen program_;
  DiffScreen diff_;
  ReferenceScreen reference_;
  std::size_t tour_stop_ = 0;
  TrustPrompt trust_;
  OpenDialog open_dialog_;
  ProjectDialog project_dialog_;
};

}  // namespace warpstep::ui
