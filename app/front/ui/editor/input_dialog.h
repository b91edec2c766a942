// Asks for a program's arguments and its standard input.
#pragma once

#include "core/session/player.h"
#include "front/ui/kit/dialog.h"

namespace warpstep::ui {

struct ProgramInput {
  std::vector<std::string> arguments;
  std::optional<std::string> text;  ///< Empty when the standard input is left as it was.
};

class InputDialog {
 public:
  /// Shows what the program was given.
  void open(const Player& player);
  /// Call in each frame, open or not. Returns what the learner asked to run with.
  std::optional<ProgramInput> draw(const Painter& painter);

 private:
  std::optional<ProgramInput> accept(Dialog& dialog);

  Dialog::State state_ = Dialog::State::closed;
  editing::TextBuffer arguments_;
  editing::TextBuffer text_;
  TextView arguments_view_{TextView::Kind::field};
  TextView text_view_{TextView::Kind::lines};
  bool is_on_text_ = false;
  bool is_text_hidden_ = false;  ///< The program reads a file that cannot be shown here.
  std::string problem_;
};

}  // namespace warpstep::ui
