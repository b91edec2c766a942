// What stands around the pictures of buffers, and keeps no state of its own.
#pragma once

#include "core/cells/layout.h"
#include "core/session/difference_base.h"
#include "core/session/run_navigator.h"
#include "front/ui/kit/menu.h"

namespace warpstep::ui {

/// The row of buttons that chooses what buffers are compared with.
void draw_difference_bar(const Painter& painter, Rect area, RunView& run, DifferenceBase& base);

/// "Who wrote this cell?": a cell's history, the last first. Clicking an entry goes to that moment. The history must be
/// open. It takes Up, Down, Enter and Escape.
void draw_history_panel(const Painter& painter, Rect area, const RunView& run, RunNavigator& navigator);

struct ViewChoice {
  Layout layout;  ///< As it was asked for, since a number that is half typed must not cut the others short.
  std::size_t scale = 0;
  bool guesses_again = false;
};

/// Adds the rows in which a buffer's layout is chosen. The menu must be open.
void fill_view_menu(Menu& menu, const Theme& theme, const Region& buffer, ViewChoice& choice);

}  // namespace warpstep::ui
