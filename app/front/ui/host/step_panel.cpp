#include "front/ui/host/step_panel.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/narration/narration.h"
#include "front/ui/host/finding_card.h"
#include "front/ui/host/launch_card.h"
#include "front/ui/kit/prose.h"

namespace warpstep::ui {
namespace {

/// Where several in a row have the same fix, it follows the last.
void draw_messages(Column& column, const RunView& run, const std::vector<CompilerMessage>& messages,
                   const Style& style) {
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const CompilerMessage& message = messages[i];
    const bool shows_fix = !message.fix.empty() && (i + 1 == messages.size() || messages[i + 1].fix != message.fix);
    column.add((message.location.known() ? "**" + run.line_name(message.location) + ":** " : "") + message.text, style,
               shows_fix ? 3 : Column::gap);
    if (shows_fix) column.add("**Fix:** " + message.fix, {column.painter.theme.good, style.size});
  }
}

/// "2 errors, 1 note"
std::string tally(const std::vector<Finding>& findings) {
  std::string text;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    if (const auto count = std::ranges::count(findings, severity, &Finding::severity); count > 0)
      text += fmt::format("{}{} {}{}", text.empty() ? "" : ", ", count, name_of(severity), count > 1 ? "s" : "");
  }
  return text;
}

void draw_failure(Column& column, const RunView& run) {
  const Theme& theme = column.painter.theme;
  const State& state = run.state();
  column.add(state.is_recording      ? "It cannot be opened"
             : state.problem.empty() ? "It does not compile"
                                     : "It cannot run",
             {theme.error, 16, Face::bold});
  if (!state.problem.empty()) column.add(state.problem, {theme.text, 13.5F});
  std::vector<CompilerMessage> errors = state.program ? state.program->messages : std::vector<CompilerMessage>();
  std::erase_if(errors, [](const CompilerMessage& message) { return message.severity != Severity::error; });
  draw_messages(column, run, errors, {theme.text, 13.5F});
  if (!state.is_recording)
    column.add(
        "**Ctrl E** edits it here, and **Ctrl Enter** runs it. If you save it in another editor, it runs again by "
        "itself.",
        {theme.muted, 13});
}

void draw_opening(Column& column, const RunView& run) {
  const Theme& theme = column.painter.theme;
  if (!run.goal.empty()) {
    column.add("GOAL", {theme.accent, 11, Face::bold}, 1);
    column.add(run.goal, {theme.text, 13.5F, Face::bold});
  }
  if (run.variant != nullptr) return;
  column.add("Press the **right arrow** to run a line, or **End** to run to the end and see what is found.",
             {theme.text, 13.5F});
}

bool draw_view_button(Column& column, const std::string& view) {
  const Button look{fmt::format("Open the {}{} view", static_cast<char>(std::toupper(view[0])), view.substr(1)),
                    view == "streams" ? "**J**" : "**I**"};
  return button(column.painter, column.rest.cut_top(26, Column::gap).cut_left(button_width(column.painter, look.label)),
                look);
}

/// What Warpstep itself has to say about the step.
void draw_account(Column& column, RunView& run, const narration::Narration& narration, bool has_note) {
  const Painter& painter = column.painter;
  const Theme& theme = painter.theme;
  const Step& step = *run.step();
  const Finding* picked = run.picked();
  if (step.kind == StepKind::start) {
    // The others are shown at their lines.
    std::vector<CompilerMessage> general = run.state().program->messages;
    std::erase_if(general, [](const CompilerMessage& message) { return message.location.known(); });
    draw_messages(column, run, general, {theme.muted, 12});
  }
  for (const auto& launch : step.launches) {
    if (step.kind != StepKind::loop && is_failure(launch->status))
      column.rest.y += draw_launch_card(painter, column.rest, *launch, run.device()) + Column::gap;
  }
  const auto& findings = run.trace().findings;
  if (step.is_last() && findings.size() > 1 && picked == nullptr)
    column.add(tally(findings) + ". Click one, or press **F**.", {theme.muted, 12}, 6);
  for (const Finding& finding : findings) {
    if (&finding != picked && run.is_current(finding)) draw_finding_card(column, run, finding);
  }
  const Style style{has_note ? theme.muted : theme.text, has_note ? 12 : 13.5F};
  for (const std::string& sentence : narration.sentences) {
    painter.dot({column.rest.x + 3, column.rest.y + style.size * 0.72F}, 2, theme.muted);
    column.rest.y +=
        Prose(painter, sentence, style, column.rest.width - 12).draw({column.rest.x + 12, column.rest.y}) + 3;
  }
  column.rest.y += Column::gap;
  if (step.kind == StepKind::line && !step.launches.empty() && step.launches.back()->status == 0) {
    column.rest.y += draw_launch_card(painter, column.rest, *step.launches.back(), run.device()) + Column::gap;
  }
  for (const Finding& finding : findings) {
    if (&finding != picked && !run.is_current(finding) && finding.step < run.player.cursor())
      draw_finding_card(column, run, finding);
  }
  if (step.kind != StepKind::exit || !findings.empty()) return;
  if (!run.case_failure.empty()) {
    column.add(fmt::format("This case fails: {}{}", run.case_failure, run.case_failure.ends_with('.') ? "" : "."),
               {theme.error, 13.5F}, 2);
    column.add("Warpstep saw no misuse of CUDA, so look at what the code computes. Click a cell for who wrote it.",
               {theme.muted, 12});
  } else {
    column.add("Warpstep found nothing wrong.", {theme.good, 13.5F}, 2);
    column.add("That holds for this run. Other input, or another size, may take paths that this one did not.",
               {theme.muted, 12});
  }
}

}  // namespace

bool StepPanel::draw_step(Column& column, RunView& run, LessonNotes& notes, const ScrollArea& scroll) {
  const Theme& theme = column.painter.theme;
  const Step& step = *run.step();
  const course::Note* note = notes.note();
  const narration::Narration narration = narration::narrate({run.sources(), run.past(), run.device()});
  if (!run.is_presenting || note == nullptr)
    column.add(narration.title, {step.crash ? theme.error : theme.text, 16, Face::bold}, 5);
  if (run.lacks_input)
    column.add("This program reads standard input, which is empty. **Ctrl I** gives it some.", {theme.warning, 12}, 5);
  if (const Finding* picked = run.picked()) draw_finding_card(column, run, *picked);
  if (step.kind == StepKind::start) draw_opening(column, run);
  if (note != nullptr && run.is_changed)
    column.add("You have changed this program, so its questions are left out, and some words may no longer fit.",
               {theme.warning, 12}, 5);
  if (std::exchange(answer_, notes.answer()) != notes.answer()) frames_to_show_ = run.has_moved ? 0 : 2;
  if (const auto explained = draw_note(column, run, notes); explained && frames_to_show_-- > 0)
    scroll.reveal(explained->y, explained->bottom());
  if (notes.is_asking()) return false;
  const bool wants_view = note != nullptr && !note->view.empty() && draw_view_button(column, note->view);
  draw_account(column, run, narration, note != nullptr);
  draw_earlier_note(column, notes);
  return wants_view;
}

bool StepPanel::draw(const Painter& painter, Rect area, RunView& run, LessonNotes& notes) {
  panel(painter, area, "This step");
  const ScrollArea scroll(painter, "step", area);
  if (run.has_moved) scroll.scroll_to(0);
  scroll.scroll_by_keys(actions.scroll_words);
  Column column{scroll.painter(), {12, 0, scroll.visible().width - 14, 0}};
  bool wants_view = false;
  if (run.state().phase == Phase::failed) {
    draw_failure(column, run);
  } else if (run.step() == nullptr) {
    const bool is_compiling = run.state().phase == Phase::compiling;
    column.add(is_compiling ? "Compiling…" : "Starting…", {painter.theme.text, 16, Face::bold});
    if (is_compiling)
      column.add("nvcc takes a few seconds the first time. The result is kept for the next.",
                 {painter.theme.muted, 13});
  } else {
    if (const std::string& progress = run.state().progress; !progress.empty() && run.player.is_busy()) {
      column.add("Running " + progress + ". **Esc** stops it.", {painter.theme.muted, 13});
    }
    wants_view = draw_step(column, run, notes, scroll);
  }
  scroll.set_content(0, column.rest.y);
  return wants_view;
}

}  // namespace warpstep::ui
