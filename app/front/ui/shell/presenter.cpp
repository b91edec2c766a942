// The program on a projector: one panel enlarged beside the words, and moved by a clicker's two keys.
#include <fmt/format.h>

#include <algorithm>

#include "front/ui/host/memory_panel.h"
#include "front/ui/host/status_panel.h"
#include "front/ui/kit/typing.h"
#include "front/ui/shell/program_screen.h"

namespace warpstep::ui {

ProgramScreen::Enlarged ProgramScreen::telling_panel(const RunView& scene) const {
  const Step* step = scene.step();
  if (step == nullptr || step->kind == StepKind::start) return Enlarged::source;
  const course::Note* note = guide_.note();
  // A buffer that was only just allocated has nothing to predict from.
  const bool has_allocated = std::ranges::count(step->calls, CallKind::allocate, &Call::kind) != 0;
  if (note != nullptr && note->question && (note->buffer.empty() || has_allocated)) return Enlarged::source;
  if (note != nullptr && !note->buffer.empty()) return Enlarged::buffers;
  if (step->kind == StepKind::exit) return scene.trace().findings.empty() ? Enlarged::output : Enlarged::source;
  const auto is_filled = [&](const Region& region) {
    const Region* earlier = scene.before().find(region.id);
    return is_buffer(region) && earlier != nullptr && earlier->contents != region.contents;
  };
  if (std::ranges::any_of(step->regions, is_filled)) return Enlarged::buffers;
  if (!step->output.empty()) return Enlarged::output;
  return step->launches.empty() && step->kind != StepKind::kernel ? Enlarged::memory : Enlarged::source;
}

void ProgramScreen::draw_presenter_bar(const Painter& painter, Rect bar, const RunView& scene, Enlarged shown) {
  const Theme& theme = painter.theme;
  painter.fill(bar, theme.panel, 8);
  bar = bar.inset(4, 3);
  constexpr std::array labels = {"Auto", "Source", "Memory", "Buffers", "Output"};
  for (std::size_t i = labels.size(); i-- > 0;) {
    const auto which = static_cast<Enlarged>(i);
    const Rect place = bar.cut_right(button_width(painter, labels[i]) - 8, 3);
    if (button(painter, place,
               {labels[i], i == 0 ? "Enlarge the panel that the step is about (**Tab**)" : "Enlarge it (**Tab**)",
                Icon::none, which == enlarged_}))
      enlarged_ = which;
    if (which == shown && which != enlarged_) painter.outline(place, theme.accent, 6);
  }
  if (pressed(ImGuiKey_Tab))
    enlarged_ = static_cast<Enlarged>((static_cast<std::size_t>(enlarged_) + 1) % labels.size());

  const Step* step = scene.step();
  if (step == nullptr) return;
  bar.cut_left(6);
  const bool has_ended = step->kind == StepKind::exit;
  const std::string place = has_ended                ? "The program has ended"
                            : step->location.known() ? fmt::format("Line {}", step->location.line)
                                                     : fmt::format("Step {}", player_.cursor());
  bar.cut_left(painter.text({bar.x, bar.centre().y}, place, {theme.muted, 12, Face::bold}), 8);
  if (has_ended) return;
  std::string line;
  const Style code{theme.text, 13, Face::code};
  // A call's arguments may go on in the next lines; an array's values may for thousands, far past the bar's end.
  const auto goes_on = [&] { return line.ends_with(", ") && painter.width(line, code) < bar.width; };
  for (SourceLocation at = step->location; at == step->location || goes_on(); ++at.line) {
    const std::string_view part = scene.sources().line_text(at);
    line.append(part.substr(std::min(part.find_first_not_of(" \t"), part.size()))).append(" ");
  }
  painter.text({bar.x, bar.centre().y}, painter.fit(line, code, bar.width - 6), code);
}

void ProgramScreen::follow_clicker(RunView& scene) {
  // A warp that the teacher went into is stepped by these keys, and a text that is being edited is paged.
  const bool is_at_task = desk_.is_exercise() && desk_.workbench.is_editing();
  if ((is_inside_ && !is_guided_inside_) || (desk_.workbench.is_editing() && !is_at_task)) return;
  const auto take = [](ImGuiKey key) {
    const bool is_taken = !ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopup) && ImGui::IsKeyChordPressed(key);
    if (is_taken) use_up(key);
    return is_taken;
  };
  if (take(ImGuiKey_PageDown)) is_at_task ? void(wish_.goes_on = true) : go_on(scene);
  if (!take(ImGuiKey_PageUp) || std::exchange(is_inside_, false)) return;
  if (is_at_task || player_.cursor() == 0) {
    wish_.goes_back = true;
  } else {
    scene.variant != nullptr ? guide_.go_to_previous_note(scene) : player_.back();
  }
}

void ProgramScreen::present(const Painter& painter, Rect area, RunView& scene) {
  const Enlarged shown = desk_.workbench.is_editing()       ? Enlarged::source
                         : enlarged_ == Enlarged::automatic ? telling_panel(scene)
                                                            : enlarged_;
  if (timeline_.shows_streams()) {
    timeline_.draw(painter, area, panel_gap, scene);
    draw_way_on(painter, area, scene);
    return draw_words(painter, area, scene);
  }
  draw_presenter_bar(painter, area.cut_bottom(30, panel_gap), scene, shown);
  timeline_.follow_keys(scene);

  const bool has_question = guide_.note() != nullptr && guide_.note()->question;
  Rect words = area.cut_right(area.width * (has_question ? 0.47F : 0.4F), panel_gap);
  draw_way_on(painter, words, scene);
  draw_words(painter, words, scene);
  if (shown != Enlarged::source && pressed(ImGuiMod_Ctrl | ImGuiKey_E)) desk_.workbench.set_editing(true);
  switch (shown) {
    case Enlarged::memory: draw_memory_panel(painter, area, scene); break;
    case Enlarged::buffers: draw_buffers(painter, area, scene); break;
    case Enlarged::output: wish_.code_to_look_up = draw_status_panel(painter, area, scene); break;
    default: draw_source(painter, area, scene);
  }
}

}  // namespace warpstep::ui
