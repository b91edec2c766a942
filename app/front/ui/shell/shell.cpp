#include "front/ui/shell/shell.h"

namespace warpstep::ui {

void Shell::draw_notice(const Painter& painter, Rect& area) {
  if (navigator_.notices.empty()) return;
  const Theme& theme = painter.theme;
  const Prose prose(painter, navigator_.notices.front(), {theme.text, 13}, area.width - 110);
  Rect bar = area.cut_top(std::max(prose.height(), 20.0F) + 12, panel_gap);
  painter.box(bar, faded(theme.warning, 0.14F), theme.warning, 8);
  prose.draw({bar.x + 12, bar.centre().y - prose.height() / 2});
  if (button(painter, bar.cut_right(84).cut_top(32).inset(5, 4), actions.dismiss)) navigator_.notices.pop_front();
}

void Shell::choose_file() {
  const session::WebPage* page = navigator_.player.backend().page();
  page != nullptr ? page->choose_recording() : open_dialog_.open();
}

void Shell::draw_home(const Painter& painter, Rect area) {
  using enum HomeScreen::Choice::Kind;
  const std::vector<course::Lesson>& lessons = navigator_.lessons();
  // A dialog of its own and the question of trust would close each other in every frame.
  const bool is_asking =
      navigator_.untrusted() != nullptr || navigator_.project.stage() != session::OpenProject::Stage::closed;
  if (std::exchange(listed_, lessons.size()) != lessons.size() || is_asking) home_ = {};
  const HomeScreen::Choice choice = home_.draw(painter, area, lessons, navigator_.program.progress);
  const course::Bookmark place = choice.place.value_or(course::Bookmark());
  if (choice.kind == lesson || choice.kind == tour)
    navigator_.open_lesson(lessons[choice.lesson].file.parent_path(), place, choice.kind == tour);
  if (choice.kind == folder) navigator_.open_lesson(choice.folder, place);
  if (choice.kind == open_dialog) choose_file();
  if (choice.kind == scratch) navigator_.open_scratch();
  if (choice.kind == error_codes) navigator_.show(Screen::reference);
}

void Shell::draw_screen(const Painter& painter, Rect area) {
  const Screen screen = navigator_.screen();
  if (screen == Screen::home) return draw_home(painter.named("home"), area);
  if (screen == Screen::help) return draw_help_screen(painter.named("help"), area);
  if (screen == Screen::reference) {
    const ReferenceScreen::Choice choice = reference_.draw(painter.named("reference"), area, navigator_.lessons());
    if (choice.closes) navigator_.leave_screen();
    if (!choice.program) return;
    const course::Lesson& lesson = navigator_.lessons()[choice.program->lesson];
    navigator_.open_lesson(lesson.file.parent_path(), {.program = lesson.variants[choice.program->variant].id});
  } else if (screen == Screen::diff) {
    const Button look{.label = navigator_.onward(), .is_on = true};
    Rect row = area.cut_bottom(28, panel_gap);
    diff_.draw(painter.named("diff"), area, *navigator_.program.lesson(), navigator_.program.variant().value_or(0));
    if (button(painter.named("next"), row.cut_right(std::max(button_width(painter, look.label), 160.0F)),
               actions.clicker, look))
      navigator_.next_tab();
    if (way_of(actions.clicker) < 0) navigator_.previous_tab();
  } else if (const std::optional<Status> code = program_.draw(painter, area)) {
    reference_.show(*code);
    navigator_.show(Screen::reference);
  }
}

void Shell::draw_dialogs(const Painter& painter, Rect area) {
  if (const auto path = open_dialog_.draw(painter, area)) navigator_.open_paths({*path});
  if (navigator_.untrusted() == nullptr) project_dialog_.draw(painter, area, navigator_.project);
  if (navigator_.untrusted() != nullptr) {
    if (const auto is_trusted = trust_.draw(painter, area, *navigator_.untrusted()))
      navigator_.answer_trust(*is_trusted);
  } else if (session::OpenProject& project = navigator_.project;
             project.stage() == session::OpenProject::Stage::untrusted) {
    if (const auto is_trusted = trust_.draw(painter, area, project.target()))
      *is_trusted ? project.trust() : project.close();
  } else if (navigator_.is_touring() && draw_tour(painter, area, program_.stops(), tour_stop_)) {
    navigator_.end_tour();
  }
}

void Shell::follow_keys(bool may_leave) {
  const Screen screen = navigator_.screen();
  if (may_leave && pressed(actions.close))
    screen == Screen::program ? void(navigator_.run.is_presenting = false) : navigator_.leave_screen();
  // The home screen and the reference have these keys as their own.
  if (screen == Screen::home || screen == Screen::reference) return;
  if (pressed(actions.error_codes)) navigator_.show(Screen::reference);
  if (pressed(actions.open)) choose_file();
  if (pressed(actions.scratch)) navigator_.open_scratch();
}

void Shell::draw(const Painter& painter, Rect area, Look& look) {
  // A clicker's button for leaving a presentation sends this key.
  if (navigator_.run.is_presenting && navigator_.in_run.debugger.marks.breakpoints().empty() &&
      take_key(actions.resume))
    navigator_.run.is_presenting = false;
  const bool is_presenting = navigator_.run.is_presenting;
  if (is_presenting && take_key(actions.blank)) is_blanked_ = !is_blanked_;
  if (!is_presenting || (is_blanked_ && take_key(actions.close))) is_blanked_ = false;
  painter.fill(area, is_blanked_ ? dark_theme().window : painter.theme.window);
  if (is_blanked_) return;
  Rect rest = area.inset(panel_gap, panel_gap);
  const Rect toolbar = rest.cut_top(32, panel_gap);
  const bool may_leave = navigator_.screen() != Screen::program || !program_.takes_escape();
  draw_notice(painter.named("notice"), rest);
  draw_screen(painter, rest);
  draw_toolbar(painter.named("toolbar"), toolbar, look);
  follow_keys(may_leave);
  draw_dialogs(painter.named("dialog"), area);
}

}  // namespace warpstep::ui
