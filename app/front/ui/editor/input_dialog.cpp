#include "front/ui/editor/input_dialog.h"

#include "core/editing/document.h"
#include "core/editing/typed_words.h"
#include "front/ui/kit/overlay.h"
#include "front/ui/kit/prose.h"

namespace warpstep::ui {

void InputDialog::open(const Player& player) {
  *this = {};
  state_ = Dialog::State::opening;
  arguments_ = editing::TextBuffer(editing::join_words(player.request().arguments));
  arguments_.move(editing::Motion::end);
  const std::filesystem::path file = player.input();
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) return;
  try {
    text_ = editing::TextBuffer(editing::read_text(file).value_or(""));
  } catch (const UserError&) {
    is_text_hidden_ = true;
  }
}

std::optional<ProgramInput> InputDialog::accept(Dialog& dialog) {
  ProgramInput input;
  try {
    input.arguments = editing::split_words(arguments_.text());
  } catch (const UserError& error) {
    problem_ = error.what();
    is_on_text_ = false;
    return std::nullopt;
  }
  // As in a terminal, the last line is ended too.
  if (const std::string& text = text_.text(); text_.revision() != 0)
    input.text = text.empty() || text.ends_with('\n') ? text : text + "\n";
  dialog.close();
  return input;
}

std::optional<ProgramInput> InputDialog::draw(const Painter& painter) {
  Dialog dialog(painter, whole_window(painter), "Arguments and input", state_, {560, 400});
  if (!dialog.is_open()) return std::nullopt;
  for (const Stroke& stroke : strokes()) {
    if (stroke.chord == ImGuiKey_Escape) {
      dialog.close();
      return std::nullopt;
    }
    if (stroke.chord == (ImGuiMod_Ctrl | ImGuiKey_Enter) || (stroke.chord == ImGuiKey_Enter && !is_on_text_))
      return accept(dialog);
    if (!stroke.character.empty() || stroke.chord == ImGuiKey_Backspace) problem_.clear();
    if ((stroke.chord & ~ImGuiMod_Shift) == ImGuiKey_Tab) is_on_text_ = !is_on_text_;
    is_on_text_ ? text_view_.take(text_, stroke) : arguments_view_.take(arguments_, stroke);
  }

  const Theme& theme = painter.theme;
  const bool is_clicked = dialog.draw_buttons({"Run with these", "**Ctrl Enter**", Icon::none, true},
                                              "**Tab** changes box. **Ctrl Enter** runs.");
  Column column{painter, dialog.body};
  column.add("**Arguments**, which `main` gets in `argv`", {theme.text, 13}, 4);
  if (dialog.draw_text({column.rest.x, column.rest.y, column.rest.width, 28}, arguments_view_, arguments_,
                       {"arguments", !is_on_text_, "None"}))
    is_on_text_ = false;
  column.rest.y += 32;
  column.add(problem_.empty() ? "Separate them with spaces, and put quotes round one that has a space in it."
                              : "**Not run.** " + problem_,
             {problem_.empty() ? theme.muted : theme.error, 11.5F}, 12);
  column.add("**Standard input**, which `scanf` and `std::cin` read", {theme.text, 13}, 4);
  const char* hint =
      is_text_hidden_ && text_.revision() == 0 ? "A file that is too large or not text. Type to replace it." : "Empty";
  if (dialog.draw_text({column.rest.x, column.rest.y, column.rest.width, dialog.body.bottom() - column.rest.y},
                       text_view_, text_, {"input", is_on_text_, hint}))
    is_on_text_ = true;
  return is_clicked ? accept(dialog) : std::nullopt;
}

}  // namespace warpstep::ui
