// The workbench's face: its buttons, the editor, and what is said about the lines in it.
#include <fmt/format.h>

#include "front/ui/editor/open_files.h"

namespace warpstep::ui {
namespace {

constexpr std::size_t max_remarks = 50;
constexpr std::size_t longest_remark = 600;

/// One for which there is no room is left out; its key still works.
bool small_button(const Painter& painter, Rect& header, const Button& look) {
  const float width = button_width(painter, look.label) - 6;
  return width <= header.width && button(painter, header.cut_right(width, 4).inset(0, 4), look);
}

std::size_t count_errors(const RunView& scene) {
  const auto& program = scene.state().program;
  return program ? std::ranges::count(program->messages, Severity::error, &CompilerMessage::severity) : 0;
}

}  // namespace

std::vector<OpenFiles::Remark> OpenFiles::remarks(const RunView& scene) const {
  std::vector<Remark> all;
  const auto add = [&](SourceLocation location, Severity severity, const std::string& text, const std::string& fix) {
    const auto file = std::ranges::find(files_, location.file, &File::source);
    if (file == files_.end() || all.size() == max_remarks) return;
    if (const auto line = (*file)->document.buffer().line_numbered(location.line)) {
      all.push_back({static_cast<std::size_t>(file - files_.begin()), *line, severity,
                     fmt::format("{:.{}}{}", text, longest_remark, text.size() > longest_remark ? "…" : ""), fix});
    }
  };
  if (!program_) return all;
  for (const Severity severity : {Severity::error, Severity::warning}) {
    for (const CompilerMessage& message : program_->messages) {
      if (message.severity == severity) add(message.location, severity, message.text, message.fix);
    }
    for (const Finding& finding : scene.trace().findings) {
      if (finding.severity == severity && finding.step <= scene.player.cursor())
        add(finding.location, severity, finding.message, "");
    }
  }
  return all;
}

void OpenFiles::go_to(std::size_t file, std::size_t line) {
  shown_ = file;
  editing::TextBuffer& buffer = files_[file]->document.buffer();
  if (buffer.line_at(buffer.cursor()) != line || buffer.column_at(buffer.cursor()) == 0) buffer.go_to_line(line);
  files_[file]->view.show_cursor();
}

bool OpenFiles::go_to_error(const RunView& scene) {
  const std::vector<Remark> all = remarks(scene);
  if (all.empty() || all[0].severity != Severity::error) return false;
  go_to(all[0].file, all[0].line);
  return true;
}

void OpenFiles::go_to_next_remark(const RunView& scene) {
  std::set<std::pair<std::size_t, std::size_t>> places;
  for (const Remark& remark : remarks(scene)) places.emplace(remark.file, remark.line);
  if (places.empty()) return;
  const editing::TextBuffer& buffer = files_[shown_]->document.buffer();
  const auto next = places.upper_bound({shown_, buffer.line_at(buffer.cursor())});
  const auto [file, line] = next == places.end() ? *places.begin() : *next;
  go_to(file, line);
}

void OpenFiles::place_cursor(const RunView& scene) {
  // Unfinished work is taken up where it was left.
  if (is_stale() && files_[shown_]->document.buffer().cursor() != 0) return files_[shown_]->view.show_cursor();
  SourceLocation place = scene.selection.line;
  if (!place.known() && go_to_error(scene)) return;
  if (!place.known() && scene.step() != nullptr && scene.player.cursor() != 0) place = scene.step()->location;
  const auto file = std::ranges::find(files_, place.file, &File::source);
  if (file == files_.end()) return;
  if (const auto line = (*file)->document.buffer().line_numbered(place.line)) go_to(file - files_.begin(), *line);
}

void OpenFiles::draw_buttons(const Painter& painter, Rect& header, RunView& scene) {
  if (files_.empty()) return;
  follow(scene);
  ImGui::PushID("workbench");
  constexpr ImGuiKeyChord ctrl = ImGuiMod_Ctrl;
  const bool was_editing = is_editing_;
  const bool has_news = is_stale();
  editing::Document& first = files_[0]->document;

  const Button toggle = was_editing ? Button{"Done", "Back to stepping (**Esc** or **Ctrl E**)"}
                                    : Button{"Edit", "Change the program here (**Ctrl E**)"};
  if (small_button(painter, header, toggle) || take_key(ctrl | ImGuiKey_E)) {
    set_editing(!was_editing);
    if (is_editing_) keep_keys();
  }
  const char* run_hint = was_editing ? "Save, and run from the start (**Ctrl Enter**)"
                                     : "This run is older than your edits. Save and run them (**Ctrl Enter**)";
  if (((was_editing || has_news) && small_button(painter, header, {"Run", run_hint, Icon::none, has_news})) ||
      take_key(ctrl | ImGuiKey_Enter) || take_key(ctrl | ImGuiKey_KeypadEnter) || take_key(ctrl | ImGuiKey_R))
    run(scene);
  if (take_key(ctrl | ImGuiKey_S)) save_all();
  if (small_button(painter, header, {"Input", "The program's arguments and standard input (**Ctrl I**)"}) ||
      take_key(ctrl | ImGuiKey_I))
    input_dialog_.open(scene.player.request());
  const char* reset_hint = is_changed() ? "Back to the lesson's own file. Yours is kept as a backup (**Ctrl Shift R**)"
                                        : "Back to a blank program. This one is kept as a backup (**Ctrl Shift R**)";
  if (first.differs_from_start() &&
      (small_button(painter, header, {"Reset", reset_hint}) || take_key(ctrl | ImGuiMod_Shift | ImGuiKey_R))) {
    first.reset();
    wants_run_ |= !first.differs_from_start();
    on_change_();
  }

  if (const std::optional<ProgramInput> given = input_dialog_.draw(painter)) {
    Input& input = inputs_[places_[0].file];
    input.arguments = given->arguments;
    if (given->text) input.file = write_temporary("input.txt", *given->text);
    run(scene);
  }
  ImGui::PopID();
}

void OpenFiles::draw_footer(const Painter& painter, Rect row, const RunView& scene) {
  const Theme& theme = painter.theme;
  editing::Document& document = files_[shown_]->document;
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
  const char* state = has_failed                      ? "Not saved"
                      : is_unsaved                    ? "Unsaved: Ctrl S"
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
  if (scene.state().phase == session::Phase::compiling) {
    add_left("Compiling…", {theme.accent, 11.5F, Face::bold});
  } else if (const std::size_t errors = count_errors(scene); errors != 0) {
    add_left(errors == 1 ? "1 error" : fmt::format("{} errors: F8", errors), {theme.error, 11.5F, Face::bold});
  }
}

void OpenFiles::draw_editor(const Painter& painter, Rect area, RunView& scene) {
  if (files_.empty()) return;
  follow(scene);
  if (!std::exchange(is_cursor_placed_, true) && is_editing_) place_cursor(scene);
  for (const Stroke& stroke : is_editing_ ? strokes() : std::vector<Stroke>()) {
    if (stroke.chord == ImGuiKey_Escape) {
      use_up(ImGuiKey_Escape);
      set_editing(false);
      break;
    }
    if (stroke.chord == ImGuiKey_F8) go_to_next_remark(scene);
    if (stroke.chord == (ImGuiMod_Ctrl | ImGuiKey_Tab)) shown_ = (shown_ + 1) % files_.size();
    files_[shown_]->view.take(files_[shown_]->document.buffer(), stroke);
  }

  const Theme& theme = painter.theme;
  const Rect whole = area;
  Rect header = panel(painter, area, "");
  painter.outline(whole, faded(theme.accent, 0.8F), 8);
  header = {whole.x + 12, header.y, header.right() - whole.x - 12, header.height};
  draw_buttons(painter, header, scene);
  if (files_.size() > 1 &&
      small_button(painter, header,
                   {fmt::format("{} of {}", shown_ + 1, files_.size()), "Edit the next file (**Ctrl Tab**)"}))
    shown_ = (shown_ + 1) % files_.size();
  File& file = *files_[shown_];
  const Style style{theme.accent, 12, Face::bold};
  painter.text({header.x, header.centre().y},
               painter.fit("Editing " + file.document.place().file.filename().string(), style, header.width), style);

  draw_footer(painter, area.cut_bottom(20), scene);
  TextView::Show show{"editor"};
  for (const Remark& remark : remarks(scene)) {
    if (remark.file != shown_) continue;
    std::vector<TextView::Note>& notes = show.notes[remark.line];
    notes.push_back({theme.of(remark.severity), fmt::format("**{}:** {}", name_of(remark.severity), remark.text)});
    const std::string fix = "**Fix:** " + remark.fix;
    std::erase_if(notes, [&](const TextView::Note& note) { return note.text == fix; });
    if (!remark.fix.empty()) notes.push_back({theme.good, fix});
  }
  file.view.draw(painter, area.inset(1, 0), file.document.buffer(), show);
  if (is_editing_) keep_keys();
  if (!is_editing_ || file.view.is_scrolling()) on_change_();
}

}  // namespace warpstep::ui
