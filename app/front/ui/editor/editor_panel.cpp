#include "front/ui/editor/editor_panel.h"

#include <fmt/format.h>

#include <algorithm>

#include "front/ui/kit/typing.h"

namespace warpstep::ui {
namespace {

std::size_t count_errors(const RunView& run) {
  const auto& program = run.state().program;
  return program ? std::ranges::count(program->messages, Severity::error, &CompilerMessage::severity) : 0;
}

}  // namespace

void EditorPanel::draw_buttons(const Painter& painter, Rect& header) {
  if (files_.files().empty()) return;
  ImGui::PushID("editor buttons");
  const auto add = [&](const Action& action, const Button& look) {
    const bool has_key = take_key(action);
    return header_button(painter, header, action, look) || has_key;
  };
  const bool was_editing = files_.is_editing();
  const bool is_stale = files_.is_stale();
  if (add(actions.edit, was_editing ? Button{"Done", "Back to stepping, as **Esc** does"} : Button())) {
    files_.set_editing(!was_editing);
    if (files_.is_editing()) keep_keys();
  }
  const Button run{.hint = was_editing ? "" : "This run is older than your edits. Save and run them",
                   .is_on = is_stale};
  if (was_editing || is_stale ? add(actions.run, run) : take_key(actions.run)) files_.run();
  if (take_key(actions.save)) files_.save_all();
  if (add(actions.input, {})) input_dialog_.open(run_.player);
  const char* reset = files_.is_changed() ? "Back to the lesson's own file. Yours is kept as a backup"
                                          : "Back to a blank program. This one is kept as a backup";
  if (files_.files()[0]->document.differs_from_start() && add(actions.reset, {.hint = reset})) files_.reset();
  if (const auto given = input_dialog_.draw(painter.named("dialog"))) files_.set_input(given->arguments, given->text);
  ImGui::PopID();
}

void EditorPanel::draw_footer(const Painter& painter, Rect row) {
  const Theme& theme = painter.theme;
  editing::Document& document = file().document;
  const editing::TextBuffer& buffer = document.buffer();
  painter.line({row.x, row.y}, {row.right(), row.y}, theme.border);
  row = row.inset(12, 0);
  row.y += 2;
  const auto add_left = [&](const std::string& text, const Style& style) {
    if (row.width > 30)
      row.cut_left(painter.text({row.x, row.centre().y}, painter.fit(text, style, row.width), style), 14);
  };

  const bool is_copy = !document.place().original.empty();
  const bool has_failed = !document.problem().empty();
  const bool is_unsaved = document.is_own() && document.has_edits();
  const std::string state = has_failed                      ? "Not saved"
                            : is_unsaved                    ? "Unsaved: " + key_name(actions.save)
                            : !is_copy                      ? "Saved"
                            : document.differs_from_start() ? "Saved in your copy"
                                                            : "Edits go to your copy";
  const Style style{has_failed ? theme.error : is_unsaved ? theme.warning : theme.muted, 11.5F};
  const Rect place = row.cut_right(painter.width(state, style), 12);
  painter.text({place.x, place.centre().y}, state, style);
  const std::string path = document.place().file;
  if (painter.item("path", place)) {
    ImGui::SetClipboardText(path.c_str());
    if (is_copy) document.make_file();
    is_path_copied_ = true;
  }
  is_path_copied_ &= ImGui::IsItemHovered();
  if (ImGui::IsItemHovered()) {
    tooltip(painter,
            fmt::format("{}{} `{}`\n\n{}", has_failed ? "**Not saved:** " + document.problem() + ".\n\n" : "",
                        is_copy ? "The lesson's file is never changed. Your copy is" : "The file is", path,
                        is_path_copied_ ? "**The path is on the clipboard.**"
                                        : "Click to copy the path. A save from another editor runs it again."),
            place);
  }

  add_left(
      fmt::format("Line {}, column {}", buffer.line_at(buffer.cursor()) + 1, buffer.column_at(buffer.cursor()) + 1),
      {theme.muted, 11.5F});
  if (run_.state().phase == Phase::compiling) {
    add_left("Compiling…", {theme.accent, 11.5F, Face::bold});
  } else if (const std::size_t errors = count_errors(run_); errors != 0) {
    add_left(errors == 1 ? "1 error" : fmt::format("{} errors: {}", errors, key_name(actions.next_remark)),
             {theme.error, 11.5F, Face::bold});
  }
}

void EditorPanel::draw(const Painter& painter, Rect area) {
  if (files_.files().empty()) return;
  for (const Stroke& stroke : strokes()) {
    if (stroke.chord == actions.close.keys[0]) {
      use_up(ImGuiKey_Escape);
      files_.set_editing(false);
      break;
    }
    if (stroke.chord == actions.next_remark.keys[0]) files_.go_to_next_remark();
    if (stroke.chord == actions.edit_next_file.keys[0]) files_.show_next();
    view().take(file().document.buffer(), stroke);
  }

  const Theme& theme = painter.theme;
  const Rect whole = area;
  Rect header = panel(painter, area, "");
  painter.outline(whole, faded(theme.accent, 0.8F), 8);
  header = {whole.x + 12, header.y, header.right() - whole.x - 12, header.height};
  draw_buttons(painter, header);
  // Its key was taken above, in its turn among the typing.
  if (const std::size_t count = files_.files().size(); count > 1) {
    const Button look = look_of(actions.edit_next_file, {fmt::format("{} of {}", files_.shown() + 1, count)});
    if (button(painter, header.cut_right(button_width(painter, look.label) - 6, 4).inset(0, 4), look))
      files_.show_next();
  }
  const Style style{theme.accent, 12, Face::bold};
  painter.text({header.x, header.centre().y},
               painter.fit("Editing " + file().document.place().file.filename().string(), style, header.width), style);
  draw_footer(painter, area.cut_bottom(20));

  TextView::Show show{"editor"};
  for (const OpenFiles::Remark& remark : files_.remarks()) {
    if (remark.file != files_.shown()) continue;
    std::vector<TextView::Note>& notes = show.notes[remark.line];
    notes.push_back({theme.of(remark.severity), fmt::format("**{}:** {}", name_of(remark.severity), remark.text)});
    const std::string fix = "**Fix:** " + remark.fix;
    std::erase_if(notes, [&](const TextView::Note& note) { return note.text == fix; });
    if (!remark.fix.empty()) notes.push_back({theme.good, fix});
  }
  if (std::exchange(file().has_jumped, false)) view().show_cursor();
  view().draw(painter, area.inset(1, 0), file().document.buffer(), show);
  if (files_.is_editing()) keep_keys();
  if (!files_.is_editing() || view().is_scrolling()) run_.pool.on_change();
}

}  // namespace warpstep::ui
