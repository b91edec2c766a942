// The program on a projector: one panel enlarged beside the words, and moved by a clicker's two keys.
#include <fmt/format.h>

#include <algorithm>

#include "front/ui/host/panels.h"
#include "front/ui/kit/typing.h"
#include "front/ui/shell/program_screen.h"

namespace warpstep::ui {

void ProgramScreen::draw_presenter_bar(const Painter& painter, Rect bar) {
  const Theme& theme = painter.theme;
  painter.fill(bar, theme.panel, 8);
  bar = bar.inset(4, 3);
  constexpr std::array labels = {"Auto", "Source", "Memory", "Buffers", "Output"};
  for (std::size_t i = labels.size(); i-- > 0;) {
    const auto which = static_cast<Enlarged>(i);
    const Rect place = bar.cut_right(button_width(painter, labels[i]) - 8, 3);
    if (button(
            painter, place,
            look_of(actions.next_panel, {labels[i], i == 0 ? "Enlarge the panel that the step is about" : "Enlarge it",
                                         Icon::none, which == in_run_.enlarged})))
      in_run_.enlarged = which;
    if (which == in_run_.enlarged_panel() && which != in_run_.enlarged) painter.outline(place, theme.accent, 6);
  }
  if (pressed(actions.next_panel))
    in_run_.enlarged = static_cast<Enlarged>((static_cast<std::size_t>(in_run_.enlarged) + 1) % labels.size());

  const Step* step = run_.step();
  if (step == nullptr) return;
  bar.cut_left(6);
  const bool has_ended = step->kind == StepKind::exit;
  const std::string place = has_ended                ? "The program has ended"
                            : step->location.known() ? fmt::format("Line {}", step->location.line)
                                                     : fmt::format("Step {}", run_.player.cursor());
  bar.cut_left(painter.text({bar.x, bar.centre().y}, place, {theme.muted, 12, Face::bold}), 8);
  if (has_ended) return;
  std::string line;
  const Style code{theme.text, 13, Face::code};
  // A call's arguments may go on in the next lines; an array's values may for thousands, far past the bar's end.
  const auto goes_on = [&] { return line.ends_with(", ") && painter.width(line, code) < bar.width; };
  for (SourceLocation at = step->location; at == step->location || goes_on(); ++at.line) {
    const std::string_view part = run_.sources().line_text(at);
    line.append(part.substr(std::min(part.find_first_not_of(" \t"), part.size()))).append(" ");
  }
  painter.text({bar.x, bar.centre().y}, line, code, bar.width - 6);
}

void ProgramScreen::follow_clicker() {
  // A warp that the teacher went into is stepped by these keys, and a text that is being edited is paged.
  if ((in_run_.is_inside() && !in_run_.is_guided()) || (files_.is_editing() && !navigator_.program.is_at_task()))
    return;
  const auto take = [](ImGuiKeyChord key) {
    const bool is_taken = !is_under_menu() && ImGui::IsKeyChordPressed(key);
    if (is_taken) use_up(static_cast<ImGuiKey>(key));
    return is_taken;
  };
  if (take(actions.clicker.keys[0])) navigator_.go_on();
  if (take(actions.clicker.back[0])) navigator_.go_back();
}

void ProgramScreen::present(const Painter& painter, Rect area) {
  const Enlarged shown = in_run_.enlarged_panel();
  if (run_.shows_streams) {
    timeline_.draw(painter, area, run_);
    draw_way_on(painter.named("next"), area);
    return draw_words(painter, area);
  }
  draw_presenter_bar(painter.named("presenter"), area.cut_bottom(30, panel_gap));
  follow_run_keys(run_);

  const bool has_question = in_run_.notes.note() != nullptr && in_run_.notes.note()->question;
  Rect words = area.cut_right(area.width * (has_question ? 0.47F : 0.4F), panel_gap);
  draw_way_on(painter.named("next"), words);
  draw_words(painter, words);
  if (shown != Enlarged::source && pressed(actions.edit)) files_.set_editing(true);
  switch (shown) {
    case Enlarged::memory: draw_memory_panel(painter.named("memory"), area, run_); break;
    case Enlarged::buffers: draw_buffers(painter, area); break;
    case Enlarged::output: code_to_look_up_ = draw_status_panel(painter.named("status"), area, run_); break;
    default: draw_source(painter, area);
  }
}

}  // namespace warpstep::ui
