#include "ui/step_panel.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "course/notes.h"
#include "diagnosis/narration.h"
#include "ui/launch_card.h"
#include "ui/prose.h"

namespace warpstep::ui {
namespace {

constexpr float gap = 9;

/// Things set one below another. The rectangle's top is where the next goes.
struct Column {
  const Painter& painter;
  Rect rest;

  void add(std::string_view text, const Style& style, float after = gap) {
    rest.y += Prose(painter, text, style, rest.width).draw({rest.x, rest.y}) + after;
  }
};

/// The latest step so far that ran the line, or else the finding's own.
std::size_t step_for(const Scene& scene, const Finding& finding, const Related& related) {
  if (related.step > 0) return related.step;
  for (std::size_t i = finding.step + 1; i-- > 0;) {
    if (scene.record().steps[i]->covers(related.location)) return i;
  }
  return finding.step;
}

/// A line of prose that jumps to a step.
float draw_link(const Painter& painter, Rect area, const std::string& text, Scene& scene, std::size_t step) {
  const Prose prose(painter, text, {painter.theme.text, 12}, area.width);
  area.height = prose.height();
  if (painter.hovers(area)) {
    painter.fill(area.inset(-3, -1), faded(painter.theme.accent, 0.18F), 4);
    ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) scene.player.go_to({step});
  }
  return prose.draw({area.x, area.y}) + 3;
}

void draw_finding(Column& outer, Scene& scene, const Finding& finding) {
  const Painter& painter = outer.painter;
  const Colour colour = painter.theme.of(finding.severity);
  // The background goes in beneath, once the height is known.
  ImDrawListSplitter layers;
  layers.Split(ImGui::GetWindowDrawList(), 2);
  layers.SetCurrentChannel(ImGui::GetWindowDrawList(), 1);
  Column column{painter, outer.rest.inset(10, 0)};
  column.rest.y += 7;
  const Rect title{column.rest.x, column.rest.y, column.rest.width, 18};
  column.add(fmt::format("{}: {}", name_of(finding.severity), finding.kind), {colour, 12.5F, Face::bold}, 3);
  if (painter.hovers(title) && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) scene.player.go_to({finding.step});
  if (scene.is_current(finding)) {
    column.add(finding.message, {painter.theme.text, 13}, 6);
    if (!finding.fix.empty()) column.add("**Fix:** " + finding.fix, {painter.theme.text, 13}, 6);
  } else {
    column.rest.y +=
        draw_link(painter, column.rest, fmt::format("**Line {}**, at step {}", finding.location.line, finding.step),
                  scene, finding.step);
  }
  for (const Related& related : finding.related) {
    if (scene.is_current(finding) ? related.step > scene.player.cursor() : related.step != scene.player.cursor())
      continue;
    column.rest.y +=
        draw_link(painter, column.rest, fmt::format("**Line {}:** {}", related.location.line, related.note), scene,
                  step_for(scene, finding, related));
  }
  const Rect card{outer.rest.x, outer.rest.y, outer.rest.width, column.rest.y - outer.rest.y + 4};
  layers.SetCurrentChannel(ImGui::GetWindowDrawList(), 0);
  painter.fill(card, faded(colour, 0.1F), 6);
  painter.outline(card, faded(colour, 0.6F), 6);
  layers.Merge(ImGui::GetWindowDrawList());
  outer.rest.y = card.bottom() + gap;
}

void draw_failure(Column& column, const Scene& scene) {
  const Theme& theme = column.painter.theme;
  const session::State& state = scene.state();
  column.add(state.problem.empty() ? "It does not compile" : "It cannot run", {theme.error, 16, Face::bold});
  if (!state.problem.empty()) column.add(state.problem, {theme.text, 13.5F});
  for (const CompilerMessage& message : state.program ? state.program->messages : std::vector<CompilerMessage>()) {
    if (message.severity != Severity::error) continue;
    column.add((message.location.known() ? fmt::format("**Line {}:** ", message.location.line) : "") + message.text,
               {theme.text, 13.5F});
  }
  column.add("When that is mended, press **R** to try again.", {theme.muted, 13});
}

void draw_step(Column& column, Scene& scene, std::span<const course::Note* const> notes) {
  const course::Note* note = notes.empty() ? nullptr : notes.back();
  const Painter& painter = column.painter;
  const Theme& theme = painter.theme;
  const Step& step = *scene.step();
  const diagnosis::Narration narration = diagnosis::narrate({scene.sources(), scene.past(), scene.device()});
  column.add(narration.title, {step.crash ? theme.error : theme.text, 16, Face::bold}, 5);
  if (note != nullptr) column.add(note->text, {theme.text, 13.5F});
  if (scene.variant == nullptr && step.kind == StepKind::start) {
    column.add("Press the **right arrow** to run a line, or **End** to run to the end and see what is found.",
               {theme.text, 13.5F});
  }
  for (const auto& launch : step.launches) {
    if (step.kind != StepKind::loop && is_failure(launch->status))
      column.rest.y += draw_launch_card(painter, column.rest, *launch, scene.device()) + gap;
  }
  const auto& findings = scene.record().findings;
  for (const Finding& finding : findings) {
    if (scene.is_current(finding)) draw_finding(column, scene, finding);
  }
  const Style style{note != nullptr ? theme.muted : theme.text, note != nullptr ? 12 : 13.5F};
  for (const std::string& sentence : narration.sentences) {
    painter.dot({column.rest.x + 3, column.rest.y + style.size * 0.72F}, 2, theme.muted);
    column.rest.y +=
        Prose(painter, sentence, style, column.rest.width - 12).draw({column.rest.x + 12, column.rest.y}) + 3;
  }
  column.rest.y += gap;
  if (step.kind == StepKind::line && !step.launches.empty() && step.launches.back()->status == 0) {
    column.rest.y += draw_launch_card(painter, column.rest, *step.launches.back(), scene.device()) + gap;
  }
  for (const Finding& finding : findings) {
    if (!scene.is_current(finding) && finding.step < scene.player.cursor()) draw_finding(column, scene, finding);
  }
  if (step.kind == StepKind::exit && findings.empty()) {
    column.add("Warpstep found nothing wrong.", {theme.good, 13.5F}, 2);
    column.add("It does not look for data races, or for a kernel's reads of unwritten memory.", {theme.muted, 12});
  }
  // The lesson's last words stay in view over the steps that have none.
  for (std::size_t i = notes.size(); note == nullptr && i-- > 0;) {
    note = notes[i];
    if (note == nullptr) continue;
    column.add(fmt::format("From step {}", i), {theme.muted, 11.5F, Face::bold}, 2);
    column.add(note->text, {theme.muted, 12.5F});
  }
}

}  // namespace

std::span<const course::Note* const> StepPanel::notes_so_far(const Scene& scene) {
  if (scene.variant == nullptr) return {};
  if (std::exchange(run_, scene.player.run_number()) != scene.player.run_number() ||
      notes_.size() != scene.record().steps.size()) {
    notes_ = course::place_notes(*scene.variant, scene.sources(), scene.record().steps);
  }
  return std::span(notes_).first(scene.player.cursor() + 1);
}

void StepPanel::draw(const Painter& painter, Rect area, Scene& scene) {
  panel(painter, area, "This step");
  const ScrollArea scroll(painter, "step", area);
  if (scene.has_moved) scroll.scroll_to(0);
  scroll.scroll_by_keys(ImGuiMod_Shift);
  Column column{scroll.painter(), {12, 0, scroll.visible().width - 14, 0}};
  if (scene.state().phase == session::Phase::failed) {
    draw_failure(column, scene);
  } else if (scene.step() == nullptr) {
    const bool is_compiling = scene.state().phase == session::Phase::compiling;
    column.add(is_compiling ? "Compiling…" : "Starting…", {painter.theme.text, 16, Face::bold});
    if (is_compiling)
      column.add("nvcc takes a few seconds the first time. The result is kept for the next.",
                 {painter.theme.muted, 13});
  } else {
    draw_step(column, scene, notes_so_far(scene));
  }
  scroll.set_content(0, column.rest.y);
}

}  // namespace warpstep::ui
