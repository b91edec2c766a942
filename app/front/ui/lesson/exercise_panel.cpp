#include "front/ui/lesson/exercise_panel.h"

#include <fmt/format.h>

#include "front/ui/lesson/panels.h"

namespace warpstep::ui {
namespace {

void draw_code(Column& column, const ShownLines& lines) {
  constexpr float line_height = 17;
  const Painter& painter = column.painter;
  Rect box = column.rest.cut_top(line_height * static_cast<float>(lines.count()) + 12, Column::gap);
  painter.fill(box, painter.theme.window, 6);
  box = box.inset(10, 6);
  for (int line = 1; line <= lines.count(); ++line) {
    const float y = box.cut_top(line_height).centre().y;
    for (const Token& token : lines.tokens(line)) {
      const Style style{colour_of(painter.theme, token), 12, Face::code};
      const std::string_view before = lines.text(line).substr(0, token.text.begin() - lines.text(line).begin());
      painter.text({box.x + painter.width(before, style), y}, token.text, style);
    }
  }
}

}  // namespace

void ExercisePanel::draw_result(Column& column) {
  const Painter& painter = column.painter;
  const Theme& theme = painter.theme;
  const auto* result = open_.result();
  const auto add = [&](const Button& look) {
    return button(
        painter,
        column.rest.cut_top(28, Column::gap).cut_left(std::min(column.rest.width, button_width(painter, look.label))),
        look);
  };
  if (result == nullptr) {
    column.add("Checking…", {theme.text, 16, Face::bold}, 3);
    column.add(
        fmt::format("Your code is compiled, and run on {} inputs that it has not seen.", exercise_->cases.size()),
        {theme.muted, 13});
    if (add(look_of(actions.close, {"Stop checking"}))) open_.stop_checking();
  } else if (!result->problem.empty()) {
    column.add("It could not be checked", {theme.error, 16, Face::bold}, 3);
    column.add(result->problem, {theme.text, 13.5F});
  } else {
    if (const auto index = draw_verdict(column, result->answer)) navigator_.open_case(*index);
    if (!result->answer.passed()) return;
    if (!exercise_->explanation.empty()) column.add(exercise_->explanation, {theme.text, 13.5F});
    if (add(look_of(actions.next_tab, {.label = navigator_.onward(), .is_on = true}))) navigator_.next_tab();
  }
}

float ExercisePanel::draw_help(Column& column) {
  const Painter& painter = column.painter;
  const Theme& theme = painter.theme;
  float latest = column.rest.y;
  for (int i = 0; i < open_.hints_shown(); ++i) {
    latest = column.rest.y;
    column.add(fmt::format("HINT {} OF {}", i + 1, exercise_->hints.size()), {theme.warning, 11, Face::bold}, 1);
    column.add(exercise_->hints[i], {theme.text, 13.5F});
  }
  if (!open_.solution()) return latest;
  latest = column.rest.y;
  column.add("ONE SOLUTION", {theme.good, 11, Face::bold}, 1);
  if (!exercise_->explanation.empty()) column.add(exercise_->explanation, {theme.text, 13.5F});
  const Action& use = actions.use_solution;
  if (navigator_.program.files.is_editing() &&
      button(painter, column.rest.cut_top(26, Column::gap).cut_left(button_width(painter, use.label)), use))
    navigator_.program.files.replace_text(*open_.solution());
  draw_code(column, solution_);
  return latest;
}

void ExercisePanel::draw_buttons(const Painter& painter, Rect row) {
  const auto add = [&](const Action& action, const Button& given) {
    const Button look = look_of(action, given);
    return button(painter, row.cut_left(button_width(painter, look.label) + 8, 6), look);
  };
  const session::WebPage* page = navigator_.player.backend().page();
  if (page == nullptr) {
    if (add(actions.exercise, {.hint = "Run it on the checker's inputs", .is_on = true})) open_.check();
  } else if (add({}, {"Get the notebook", "It has the starter, and checks your answer", Icon::none, true})) {
    page->download_notebook(*navigator_.program.lesson());
  }
  const bool may_see = open_.may_see_solution();
  if (add(actions.hint, {open_.hints_shown() == 0 ? "Hint" : "Another hint", "Each says more than the last", Icon::none,
                         false, open_.has_hint()}))
    open_.show_hint();
  if (add(actions.hint, {"Solution", may_see ? "Show or hide one solution" : "Try the hints first.", Icon::none,
                         open_.solution().has_value(), may_see}))
    open_.toggle_solution();
  if (pressed(actions.hint)) open_.has_hint() ? open_.show_hint() : open_.toggle_solution();
  if (open_.progress().has_passed) {
    chip(painter, {row.right() - chip_width(painter, "passed"), row.centre().y}, "passed", painter.theme.good);
  } else if (page != nullptr && add({}, {"It passed", "Note in your progress that the notebook passed your answer"})) {
    open_.mark_passed();
  }
}

void ExercisePanel::draw_starter(const Painter& painter, Rect area) {
  const std::filesystem::path& file = open_.exercise().starter;
  if (std::exchange(starter_file_, file) != file) starter_ = {{.files = {{.text = session::text_of(file)}}}, 0};
  Rect header = panel(painter, area, file.filename().string());
  if (header_button(painter, header, {}, {"Step through it", "See what the starter does as it is"}))
    navigator_.program.show_task(false);
  ScrollColumn column(painter, "starter", area);
  column.scroll_by_keys(actions.scroll_page);
  draw_code(column, starter_);
}

void ExercisePanel::draw(const Painter& painter, Rect area) {
  panel(painter, area, "Exercise");
  draw_buttons(painter, area.cut_bottom(40).inset(12, 6));
  const auto follow = [&](auto& shown, std::decay_t<decltype(shown)> now, Part part) {
    if (std::exchange(shown, now) != now) std::tie(wanted_, frames_to_scroll_) = std::pair(part, 2);
  };
  if (open_.solution() && (!help_.second || exercise_ != &open_.exercise()))
    solution_ = {{.files = {{.text = *open_.solution()}}}, 0};
  follow(help_, {open_.hints_shown(), open_.solution().has_value()}, Part::help);
  follow(result_, {open_.is_checking(), open_.result()}, Part::result);
  follow(exercise_, &open_.exercise(), Part::task);

  ScrollColumn column(painter, "exercise", area);
  column.scroll_by_keys(actions.scroll_figure);
  column.add(exercise_->task, {painter.theme.text, 14});
  column.add(
      navigator_.player.is_recording()
          ? "A browser cannot compile CUDA. **Get the notebook**, open it in Colab or Jupyter, and write your answer "
            "there. It needs no GPU."
          : fmt::format("**{}** runs your `main`, so that you can step through it. **{}** checks your answer, with a "
                        "`main` of the checker's own.",
                        key_name(actions.run), key_name(actions.exercise)),
      {painter.theme.muted, 12}, 12);
  const float help_top = draw_help(column);
  const float result_top = column.rest.y;
  if (open_.is_checking() || open_.result() != nullptr) {
    column.painter.line({12, result_top}, {column.rest.right(), result_top}, painter.theme.border);
    column.rest.y += 10;
    if (open_.is_edited_since_check())
      column.add("You have edited your answer since this check.", {painter.theme.warning, 12}, 4);
    draw_result(column);
  }
  if (frames_to_scroll_ == 0) return;
  --frames_to_scroll_;
  if (wanted_ == Part::task) column.scroll_to(0);
  if (wanted_ == Part::help) column.reveal(help_top, result_top);
  if (wanted_ == Part::result) column.reveal(result_top, column.rest.y);
}

}  // namespace warpstep::ui
