#include "front/ui/shell/program_screen.h"

#include <algorithm>

#include "front/ui/host/memory_panel.h"
#include "front/ui/host/status_panel.h"
#include "front/ui/kit/typing.h"

namespace warpstep::ui {

ProgramScreen::ProgramScreen(session::Player& player, session::Comparison& comparison, session::TaskPool& background,
                             OpenProgram& desk)
    : player_(player),
      comparison_(comparison),
      background_(background),
      desk_(desk),
      buffers_(player.installation().share("shaders")),
      kernel_(background, history_, player.installation().share("shaders")),
      exercise_(background, player.installation()) {}

gl::Transfer ProgramScreen::transfer() {
  if (const gpu::GpuProbe* probe = player_.device().probe(); !transfer_ && probe != nullptr) {
    transfer_ = probe->available && gl::interop_available() ? gl::Transfer::interop : gl::Transfer::upload;
  }
  return transfer_.value_or(gl::Transfer::upload);
}

void ProgramScreen::enter_launch(std::uint32_t number, KernelView view) {
  wanted_launch_ = number;
  kernel_.show(view);
}

void ProgramScreen::seek_launch(const RunView& scene) {
  if (!wanted_launch_ || player_.is_busy()) return;
  const bool is_found =
      *wanted_launch_ == 0 ? kernel_.open_current(scene) : kernel_.open_number(scene, *wanted_launch_);
  is_inside_ |= is_found;
  if (is_found || !player_.can_go_forward()) {
    wanted_launch_.reset();
    player_.set_playing(false);
    history_.close();
  } else {
    player_.go_to({.step = player_.cursor() + 1, .needs_launch = true});
  }
}

void ProgramScreen::go_to_host_step(std::size_t step) {
  is_inside_ = false;
  history_step_ = step;
  player_.go_to({step});
}

void ProgramScreen::open_view(const std::string& view) {
  viewed_step_ = player_.cursor();
  const std::optional<KernelView> inside = kernel_view_named(view);
  if (!inside) return timeline_.toggle_streams();
  enter_launch(0, *inside);
  is_guided_inside_ = true;
}

void ProgramScreen::draw_kernel_button(const Painter& painter, Rect& area) {
  const Step* step = player_.step();
  const bool has_launch = step != nullptr && index_.has_launched_by(player_.cursor());
  const bool is_at_launch = step != nullptr && (!step->launches.empty() || step->kind == StepKind::kernel);
  const Button look = is_inside_
                          ? Button{"Back to host", "Leave the launch (**I** or **Esc**)"}
                          : Button{"Into kernel",
                                   has_launch ? "Open the latest launch: its threads, its warps and its speed (**I**)"
                                   : player_.can_go_forward() ? "Run on to the first launch, and open it (**I**)"
                                                              : "No kernel has been launched.",
                                   Icon::none, is_at_launch, has_launch || player_.can_go_forward()};
  if (!button(painter, area.cut_right(102, 8).inset(0, 2), look) && !(look.is_enabled && pressed(ImGuiKey_I))) return;
  history_.close();
  if (std::exchange(is_inside_, false)) return;
  desk_.workbench.set_editing(false);
  wanted_launch_ = 0;
  if (guide_.note() != nullptr && kernel_view_named(guide_.note()->view)) open_view(guide_.note()->view);
}

void ProgramScreen::draw_record_button(const Painter& painter, Rect& area) {
  if (player_.is_recording()) return;
  wants_recording_ =
      button(painter, area.cut_right(62, 4).inset(0, 2),
             {"Record", "Save this run in one file, which opens with no GPU and no nvcc (**Ctrl Shift S**)", Icon::none,
              false, player_.step() != nullptr});
}

void ProgramScreen::draw_inside(const Painter& painter, Rect area, RunView& scene) {
  if (const course::Note* note = guide_.note(); is_guided_inside_ && note != nullptr) {
    const Prose prose(painter, note->text, {painter.theme.text, 13}, area.width - 28);
    const Rect strip = area.cut_bottom(prose.height() + 14, panel_gap);
    painter.fill(strip, faded(painter.theme.accent, 0.13F), 8);
    prose.draw({strip.x + 14, strip.y + 7});
  }
  const bool had_history = history_.is_open();
  const KernelScreen::Wish wish = kernel_.draw(painter, area, scene, transfer());
  if (wish.host_step) go_to_host_step(*wish.host_step);
  if (wish.later_launch) wanted_launch_ = wish.later_launch;
  // While the host runs on to a launch, Escape stops that.
  if (!had_history && pressed(ImGuiKey_Escape)) player_.is_busy() ? player_.stop() : void(is_inside_ = false);
  if (pressed(ImGuiKey_R)) desk_.restart();
}

void ProgramScreen::draw_exercise(const Painter& painter, Rect area, RunView& scene) {
  // The editor would take it as leaving.
  if (exercise_.is_checking() && !is_under_menu() && ImGui::IsKeyPressed(ImGuiKey_Escape, false)) {
    use_up(ImGuiKey_Escape);
    exercise_.stop_checking();
  }
  const float width = area.width;
  desk_.workbench.draw_editor(painter, area.cut_left(width * editor_share_), scene);
  editor_share_ =
      std::clamp(editor_share_ + splitter(painter, "editor edge", area.cut_left(panel_gap)) / width, 0.3F, 0.7F);
  ExercisePanel::Wish wish = exercise_.draw(painter, area, desk_, onward_);
  wish_.goes_on |= wish.goes_on;
  wish_.case_to_step = std::move(wish.case_to_step);
}

void ProgramScreen::draw_source(const Painter& painter, Rect area, RunView& scene) {
  stops_.source = area;
  if (desk_.workbench.is_editing()) return desk_.workbench.draw_editor(painter, area, scene);
  sliders_.draw(painter, area, panel_gap, desk_);
  source_.draw(painter, area, scene, !history_.is_open(),
               [&](Rect& header) { desk_.workbench.draw_buttons(painter, header, scene); });
}

void ProgramScreen::draw_buffers(const Painter& painter, Rect area, RunView& scene) {
  stops_.buffers = area;
  BufferShow show{.step = scene.step(), .cell_hint = "Click for who wrote it."};
  history_.add_lights(show.overlays, painter.theme);
  const std::optional<CellRef> cell = buffers_.draw(painter, area, scene, transfer(), show).picked;
  if (!cell) return;
  history_step_ = player_.cursor();
  history_.open(scene, {cell->region, cell->offset, cell->type->size, history_step_}, *cell->type);
}

void ProgramScreen::go_on(RunView& scene) {
  if (scene.step() == nullptr || player_.is_busy()) return;
  if (scene.is_presenting && guide_.is_asking()) return guide_.reveal();
  if (const course::Note* note = guide_.note();
      scene.is_presenting && note != nullptr && !note->view.empty() && viewed_step_ != player_.cursor())
    return open_view(note->view);
  if (scene.is_presenting) timeline_.hide_streams();
  is_inside_ = false;
  if (!player_.can_go_forward()) {
    wish_.goes_on = !onward_.empty();
  } else if (scene.variant == nullptr) {
    player_.forward();
  } else {
    guide_.go_to_next_note(scene);
  }
}

void ProgramScreen::draw_way_on(const Painter& painter, Rect& area, RunView& scene) {
  if (scene.variant == nullptr && !desk_.is_exercise()) return;
  Rect row = area.cut_bottom(30, panel_gap);
  if (desk_.is_exercise()) {
    if (button(painter, row,
               {"Back to the task", "The editor, the task and the checker (**Ctrl E**)", Icon::none, true}))
      desk_.workbench.set_editing(true);
    return;
  }
  if (button(
          painter, row.cut_left(34, 4),
          {"Previous note", "Back to the lesson's previous note (**P**)", Icon::back, false, player_.cursor() > 0}) ||
      pressed(ImGuiKey_P))
    guide_.go_to_previous_note(scene);
  const bool is_at_end = scene.step() != nullptr && !player_.can_go_forward();
  const bool is_asking = guide_.is_asking();
  const Button look{is_asking                       ? (scene.is_presenting ? "Reveal" : "Skip the question")
                    : is_at_end && !onward_.empty() ? onward_
                                                    : "Next",
                    is_at_end ? "**N**" : "Run on to the lesson's next note (**N**). The right arrow runs one line.",
                    Icon::none, !is_asking || scene.is_presenting,
                    scene.step() != nullptr && (!is_at_end || !onward_.empty())};
  ImGui::PushID("way on");
  if (button(painter, row, look) || pressed(ImGuiKey_N)) go_on(scene);
  ImGui::PopID();
}

void ProgramScreen::draw_words(const Painter& painter, Rect area, RunView& scene) {
  if (history_.is_open()) {
    if (const std::optional<Jump> jump = history_.draw(painter, area, scene)) {
      jump->launch ? kernel_.open_at(scene, *jump) : go_to_host_step(jump->step);
      is_inside_ = jump->launch != nullptr;
    }
    return;
  }
  panel(painter, area, "This step");

  if (draw_step_words(painter, area, scene, guide_)) open_view(guide_.note()->view);
}

void ProgramScreen::draw_panels(const Painter& painter, Rect area, RunView& scene) {
  const Rect all = area;
  timeline_.draw(painter, area, panel_gap, scene);
  stops_.timeline = {all.x, area.bottom() + panel_gap, all.width, all.height - area.height - panel_gap};
  const Clip panels(painter, area);
  const Rect whole = area;
  const auto drag = [&](float& share, const char* id, Rect between, float extent, float most) {
    share = std::clamp(share + splitter(painter, id, between) / extent, 0.15F, most);
  };
  // Typing needs more room than reading.
  float& left_share = desk_.workbench.is_editing() ? typing_share_ : source_share_;
  draw_source(painter, area.cut_left(whole.width * left_share), scene);
  drag(left_share, "source edge", area.cut_left(panel_gap), whole.width, 0.8F - words_share_);

  Rect words = area.cut_right(whole.width * words_share_);
  drag(words_share_, "words edge", area.cut_right(panel_gap), -whole.width, 0.8F - left_share);
  stops_.words = words;
  draw_way_on(painter, words, scene);
  // A question needs the room, and the error state might give its answer away.
  if (!history_.is_open() && (guide_.note() == nullptr || !guide_.note()->question)) {
    wish_.code_to_look_up = draw_status_panel(painter, words.cut_bottom(whole.height * status_share_), scene);
    drag(status_share_, "status edge", words.cut_bottom(panel_gap), -whole.height, 0.8F);
  }
  draw_words(painter, words, scene);

  // While there is no buffer to show, the diagram may have most of its room.
  const bool has_buffers = scene.step() != nullptr && std::ranges::any_of(scene.step()->regions, is_buffer);
  // Until the learner sets the edge, pictures take what the tallest diagram so far has left.
  if (std::exchange(measured_, scene.step()) != scene.step() && !buffers_share_)
    tallest_diagram_ = std::max(tallest_diagram_, memory_panel_height(painter, area.width, scene));
  const float usual = std::clamp(1 - (tallest_diagram_ + panel_gap) / whole.height, 0.4F, 0.6F);
  float share = buffers_share_.value_or(usual);
  draw_buffers(painter, area.cut_bottom(has_buffers ? whole.height * share : 76), scene);
  const Rect between = area.cut_bottom(panel_gap);
  if (has_buffers) drag(share, "buffers edge", between, -whole.height, 0.8F);
  if (share != usual) buffers_share_ = share;
  stops_.memory = area;
  draw_memory_panel(painter, area, scene);
}

ProgramScreen::Wish ProgramScreen::draw(const Painter& painter, Rect area, bool is_presenting,
                                        const std::string& onward) {
  wish_ = {};
  onward_ = onward;
  const std::pair now(player_.run_number(), player_.step());
  if (now.first != shown_.first) {
    if (shown_.first != 0) wanted_launch_.reset();
    is_inside_ = false;
    selection_ = {};
    index_ = {};
    tallest_diagram_ = 0;
    measured_ = nullptr;
    if (std::exchange(viewed_step_, std::nullopt) || is_presenting) timeline_.hide_streams();
    seeks_fault_ = desk_.is_case();
    kernel_.close();
    history_.close();
  }
  index_.extend(player_.state().trace.steps);
  RunView scene{player_,
                comparison_,
                background_,
                selection_,
                index_,
                desk_.prose(),
                std::exchange(shown_, now) != now,
                desk_.is_changed(),
                is_presenting};
  if (desk_.variant() == 0U) scene.goal = desk_.lesson()->goal;
  scene.case_failure = desk_.case_failure();
  scene.lacks_input = input_hint_.applies(scene);
  scene.first_change = desk_.first_change();
  guide_.follow(scene);
  const course::Lesson* narrator = desk_.is_changed() ? nullptr : desk_.lesson().get();
  record_dialog_.draw(painter, {area.right(), area.y}, scene, narrator);
  if (std::exchange(wants_recording_, false)) record_dialog_.open(scene, narrator);
  if (is_presenting) follow_clicker(scene);
  if (scene.step() != nullptr && !player_.is_busy() && std::exchange(seeks_fault_, false) &&
      !scene.trace().findings.empty())
    scene.pick(scene.trace().findings[0]);
  seek_launch(scene);
  is_inside_ &= !desk_.workbench.is_editing();
  if (is_inside_) {
    draw_inside(painter, area, scene);
    return wish_;
  }
  is_guided_inside_ &= is_entering();
  kernel_.rest();
  scene.follow_pick();
  if (scene.has_moved && player_.cursor() != history_step_) history_.close();
  if (desk_.is_exercise() && desk_.workbench.is_editing()) {
    draw_exercise(painter, area, scene);
  } else if (is_presenting) {
    present(painter, area, scene);
  } else {
    draw_panels(painter, area, scene);
  }
  if (scene.wants_restart) desk_.restart();
  return wish_;
}

}  // namespace warpstep::ui
