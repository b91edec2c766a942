#include "front/ui/shell/program_screen.h"

#include "front/ui/kit/typing.h"

namespace warpstep::ui {

gl::Transfer ProgramScreen::transfer() {
  if (const Backend& backend = run_.player.backend(); !transfer_ && backend.gpu() != nullptr)
    transfer_ = backend.has_interop() ? gl::Transfer::interop : gl::Transfer::upload;
  return transfer_.value_or(gl::Transfer::upload);
}

void ProgramScreen::draw_kernel_button(const Painter& painter, Rect& area) {
  const Step* step = run_.step();
  const bool has_launch = step != nullptr && run_.index.has_launched_by(run_.player.cursor());
  const bool may_launch = run_.player.can_go_forward();
  const Button look =
      in_run_.is_inside()
          ? Button{"Back to host", "Leave the launch"}
          : Button{.hint = has_launch   ? "Open the latest launch: its threads, its warps and its speed"
                           : may_launch ? "Run on to the first launch, and open it"
                                        : "No kernel has been launched.",
                   .is_on = step != nullptr && (!step->launches.empty() || step->kind == StepKind::kernel),
                   .is_enabled = has_launch || may_launch};
  if (button(painter, area.cut_right(102, 8).inset(0, 2), actions.kernel, look)) in_run_.toggle_launch();
}

void ProgramScreen::draw_inside(const Painter& painter, Rect area) {
  if (const course::Note* note = in_run_.notes.note(); in_run_.is_guided() && note != nullptr) {
    const Painter words = painter.named("step");
    const Prose prose(words, note->text, {painter.theme.text, 13}, area.width - 28);
    const Rect strip = area.cut_bottom(prose.height() + 14, panel_gap);
    painter.fill(strip, faded(painter.theme.accent, 0.13F), 8);
    prose.draw({strip.x + 14, strip.y + 7});
  }
  const bool had_history = in_run_.history.is_open();
  kernel_.draw(painter, area, transfer());
  // While the host runs on to a launch, Escape stops that.
  if (!had_history && pressed(actions.close)) run_.player.is_busy() ? run_.player.stop() : in_run_.leave_launch();
  run_.wants_restart |= pressed(actions.restart);
}

void ProgramScreen::draw_exercise(const Painter& painter, Rect area) {
  // The editor would take it as leaving.
  if (navigator_.exercise.is_checking() && !is_under_menu() && ImGui::IsKeyPressed(ImGuiKey_Escape, false)) {
    use_up(ImGuiKey_Escape);
    navigator_.exercise.stop_checking();
  }
  const float width = area.width;
  const Rect code = area.cut_left(width * editor_share_);
  files_.is_editing() ? editor_.draw(painter.named("editor"), code)
                      : exercise_.draw_starter(painter.named("starter"), code);
  editor_share_ =
      std::clamp(editor_share_ + splitter(painter, "editor edge", area.cut_left(panel_gap)) / width, 0.3F, 0.7F);
  exercise_.draw(painter.named("exercise"), area);
}

void ProgramScreen::draw_source(const Painter& painter, Rect area) {
  stops_.source = area;
  if (files_.is_editing()) return editor_.draw(painter.named("editor"), area);
  draw_slider_bar(painter.named("sliders"), area, navigator_.program, selected_slider_);
  const Painter source = painter.named("source");
  source_.draw(source, area, run_, !in_run_.history.is_open(),
               [&](Rect& header) { editor_.draw_buttons(source, header); });
}

void ProgramScreen::draw_buffers(const Painter& painter, Rect area) {
  stops_.buffers = area;
  BufferShow show{.step = run_.step(), .cell_hint = "Click for who wrote it."};
  in_run_.history.add_lights(show.overlays, painter.theme);
  show.offers_comparison = !compare_.draw_offer(painter.named("offer"), area);
  const BufferEvents events = buffers_.draw(painter.named("buffers"), area, run_, transfer(), show);
  if (events.picked) in_run_.ask_history(*events.picked);
  if (events.opens_comparison) compare_.open();
}

void ProgramScreen::draw_way_on(const Painter& painter, Rect& area) {
  const bool is_exercise = navigator_.program.is_exercise();
  if (run_.variant == nullptr && !is_exercise) return;
  Rect row = area.cut_bottom(30, panel_gap);
  if (is_exercise) {
    const Action& back = files_.files().empty() ? actions.exercise : actions.edit;
    if (button(painter, row,
               look_of(back, {"Back to the task", "Your code, the task and its hints", Icon::none, true})))
      navigator_.program.show_task(true);
    return;
  }
  if (button(painter, row.cut_left(34, 4), actions.previous_note, {.is_enabled = run_.player.cursor() > 0}))
    in_run_.notes.go_to_previous_note();
  const bool is_at_end = run_.step() != nullptr && !run_.player.can_go_forward();
  const bool is_asking = in_run_.notes.is_asking();
  const std::string onward = is_at_end ? navigator_.onward() : "";
  ImGui::PushID("way on");
  if (button(painter, row, actions.next_note,
             {.label = is_asking ? (run_.is_presenting ? "Reveal" : "Skip the question") : onward,
              .hint = onward,
              .is_on = !is_asking || run_.is_presenting,
              .is_enabled = run_.step() != nullptr && (!is_at_end || !onward.empty() || is_asking)}))
    navigator_.go_on();
  ImGui::PopID();
}

void ProgramScreen::draw_words(const Painter& painter, Rect area) {
  if (in_run_.history.is_open()) return draw_history_panel(painter.named("history"), area, run_, in_run_);
  if (words_.draw(painter.named("step"), area, run_, in_run_.notes)) in_run_.open_view_of_note();
}

void ProgramScreen::draw_panels(const Painter& painter, Rect area) {
  const Rect all = area;
  timeline_.draw(painter, area, run_);
  stops_.timeline = {all.x, area.bottom() + panel_gap, all.width, all.height - area.height - panel_gap};
  const Clip panels(painter, area);
  const Rect whole = area;
  const auto drag = [&](float& share, const char* id, Rect between, float extent, float most) {
    share = std::clamp(share + splitter(painter, id, between) / extent, 0.15F, most);
  };
  // Typing needs more room than reading.
  float& left_share = files_.is_editing() ? typing_share_ : source_share_;
  draw_source(painter, area.cut_left(whole.width * left_share));
  drag(left_share, "source edge", area.cut_left(panel_gap), whole.width, 0.8F - words_share_);

  Rect words = area.cut_right(whole.width * words_share_);
  drag(words_share_, "words edge", area.cut_right(panel_gap), -whole.width, 0.8F - left_share);
  stops_.words = words;
  draw_way_on(painter.named("next"), words);
  // A question needs the room, and the error state might give its answer away.
  if (!in_run_.history.is_open() && (in_run_.notes.note() == nullptr || !in_run_.notes.note()->question)) {
    code_to_look_up_ = draw_status_panel(painter.named("status"), words.cut_bottom(whole.height * status_share_), run_);
    drag(status_share_, "status edge", words.cut_bottom(panel_gap), -whole.height, 0.8F);
  }
  draw_words(painter, words);

  // While there is no buffer to show, the diagram may have most of its room.
  const bool has_buffers = run_.step() != nullptr && std::ranges::any_of(run_.step()->regions, is_buffer);
  // Until the learner sets the edge, pictures take what the tallest diagram so far has left.
  if (std::exchange(measured_run_, run_.player.run_number()) != run_.player.run_number()) tallest_diagram_ = 0;
  if (std::exchange(measured_, run_.step()) != run_.step() && !buffers_share_)
    tallest_diagram_ = std::max(tallest_diagram_, memory_panel_height(painter, area.width, run_));
  const float usual = std::clamp(1 - (tallest_diagram_ + panel_gap) / whole.height, 0.4F, 0.6F);
  float share = buffers_share_.value_or(usual);
  draw_buffers(painter, area.cut_bottom(has_buffers ? whole.height * share : 76));
  const Rect between = area.cut_bottom(panel_gap);
  if (has_buffers) drag(share, "buffers edge", between, -whole.height, 0.8F);
  if (share != usual) buffers_share_ = share;
  stops_.memory = area;
  draw_memory_panel(painter.named("memory"), area, run_);
}

std::optional<Status> ProgramScreen::draw(const Painter& painter, Rect area) {
  kernel_.release_closed();
  compare_.update();
  record_dialog_.draw(painter, {area.right(), area.y}, run_);
  if (run_.is_presenting) follow_clicker();
  if (in_run_.is_inside() || files_.is_editing() || !compare_.is_open()) debug_.follow_keys();
  if (in_run_.is_inside()) {
    draw_inside(painter, area);
  } else if (compare_.is_open() && !files_.is_editing()) {
    compare_.draw(painter.named("compare"), area);
  } else if (navigator_.program.is_at_task()) {
    draw_exercise(painter, area);
  } else {
    run_.is_presenting ? present(painter, area) : draw_panels(painter, area);
  }
  run_.has_moved = false;
  run_.selection.cell.reset();
  debug_.prompt.draw(painter.named("prompt"), area);
  return std::exchange(code_to_look_up_, std::nullopt);
}

}  // namespace warpstep::ui
