// The menu in which a buffer's layout is chosen.
#pragma once

#include "core/cells/layout.h"
#include "front/ui/kit/menu.h"

namespace warpstep::ui {

struct ViewChoice {
  Layout layout;  ///< As it was asked for, since a number that is half typed must not cut the others short.
  std::size_t scale = 0;
  bool guesses_again = false;
};

/// The menu must be open.
void fill_view_menu(Menu& menu, const Theme& theme, const Region& buffer, ViewChoice& choice);

}  // namespace warpstep::ui
