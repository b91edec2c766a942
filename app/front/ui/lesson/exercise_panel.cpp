#include "front/ui/lesson/exercise_panel.h"

#include <fmt/format.h>

#include <random>

#include "core/figures/code_colours.h"
#include "core/syntax/tokens.h"
#include "front/ui/lesson/verdict_view.h"

namespace warpstep::ui {
namespace {

void draw_code(Column& column, const std::string& text) {
  constexpr float line_height = 17;
  const Painter& painter = column.painter;
  const SourceFile file{.text = text};
  const std::vector<std::string_view> lines = file.lines();
  Rect box = column.rest.cut_top(line_height * static_cast<float>(lines.size()) + 12, Column::gap);
  painter.fill(box, painter.theme.window, 6);
  box = box.inset(10, 6);
  Style style{0, 12, Face::code};
  Tokenizer tokenizer;
  for (const std::string_view line : lines) {
    const float y = box.cut_top(line_height).centre().y;
    for (const Token& token : tokenizer.split(line)) {
      style.colour = colour_of(painter.theme, token);
      painter.text({box.x + painter.width(line.substr(0, token.text.begin() - line.begin()), style), y}, token.text,
                   style);
    }
  }
}

}  // namespace

ExercisePanel::ExercisePanel(session::TaskPool& background, const toolchain::Installation& installation)
    : inquiry_(background, [installation](const Request& request, const std::stop_token& stop, const auto&) {
        return local::check_exercise(*request.lesson->exercise, request.text, request.seed,
                                     {.installation = installation, .stop = stop});
      }) {}

void ExercisePanel::check(OpenProgram& desk) {
  update(desk);
  reply_.reset();
  request_ = Request{desk.lesson(), text_of(desk.workbench.save()), std::random_device()()};
  desk.workbench.set_editing(true);
  // That brings the editor's marks up to date, and puts a compile error at its line.
  desk.restart();
  checked_revision_ = desk.workbench.revision();
  wanted_ = Part::result;
  frames_to_scroll_ = 2;
  inquiry_.ask(*request_);
}

void ExercisePanel::stop_checking() {
  inquiry_.drop();
  request_.reset();
  reply_.reset();
}

void ExercisePanel::update(OpenProgram& desk) {
  const bool was_waiting = is_checking();
  if (was_waiting) reply_ = inquiry_.reply_to(*request_);
  if (was_waiting && reply_) {
    if (reply_->answer.passed()) desk.progress.add(*request_->lesson, {.has_passed = true});
    wanted_ = Part::result;
    frames_to_scroll_ = 2;
  }
  if (!desk.is_exercise() || std::exchange(lesson_, desk.lesson()) == desk.lesson()) return;
  stop_checking();
  solution_.reset();
  const course::LessonProgress so_far = desk.progress.of(*lesson_);
  hints_shown_ =
      so_far.has_passed ? 0 : std::min(so_far.hints_shown, static_cast<int>(lesson_->exercise->hints.size()));
  wanted_ = Part::task;
  frames_to_scroll_ = 2;
}

void ExercisePanel::draw_result(Column& column, const course::Exercise& exercise, const std::string& onward,
                                Wish& wish) {
  const Painter& painter = column.painter;
  const Theme& theme = painter.theme;
  if (!reply_) {
    column.add("Checking…", {theme.text, 16, Face::bold}, 3);
    column.add(fmt::format("Your code is compiled, and run on {} inputs that it has not seen.", exercise.cases.size()),
               {theme.muted, 13});
    const Button stop{"Stop checking", "**Esc**"};
    if (button(painter, column.rest.cut_top(28, Column::gap).cut_left(button_width(painter, stop.label)), stop))
      stop_checking();
    return;
  }
  if (!reply_->problem.empty()) {
    column.add("It could not be checked", {theme.error, 16, Face::bold}, 3);
    column.add(reply_->problem, {theme.text, 13.5F});
    return;
  }
  if (const auto index = draw_verdict(column, reply_->answer))
    wish.case_to_step = {course::make_trial(exercise, request_->text, request_->seed), *index,
                         reply_->answer.cases[*index].reason()};
  if (!reply_->answer.passed()) return;
  if (!exercise.explanation.empty()) column.add(exercise.explanation, {theme.text, 13.5F});
  Rect row = column.rest.cut_top(28, Column::gap);
  wish.goes_on = button(painter, row.cut_left(std::min(row.width, button_width(painter, onward))),
                        {onward, "**Ctrl Page Down**", Icon::none, true});
}

float ExercisePanel::draw_help(Column& column, OpenProgram& desk) {
  const Theme& theme = column.painter.theme;
  const course::Exercise& exercise = *lesson_->exercise;
  float latest = column.rest.y;
  for (int i = 0; i < hints_shown_; ++i) {
    latest = column.rest.y;
    column.add(fmt::format("HINT {} OF {}", i + 1, exercise.hints.size()), {theme.warning, 11, Face::bold}, 1);
    column.add(exercise.hints[i], {theme.text, 13.5F});
  }
  if (!solution_) return latest;
  latest = column.rest.y;
  column.add("ONE SOLUTION", {theme.good, 11, Face::bold}, 1);
  if (!exercise.explanation.empty()) column.add(exercise.explanation, {theme.text, 13.5F});

  const Button use{"Put it in the editor", "A backup of your own text is kept (**Ctrl Shift H**)"};
  if (button(column.painter, column.rest.cut_top(26, Column::gap).cut_left(button_width(column.painter, use.label)),
             use) ||
      pressed(ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_H))
    desk.workbench.replace_text(*solution_);
  draw_code(column, *solution_);
  return latest;
}

void ExercisePanel::draw_buttons(const Painter& painter, Rect row, OpenProgram& desk) {
  const course::Exercise& exercise = *lesson_->exercise;
  const course::LessonProgress so_far = desk.progress.of(*lesson_);
  const auto add = [&](const Button& look) {
    return button(painter, row.cut_left(button_width(painter, look.label) + 8, 6), look);
  };
  if (add({"Check my answer", "Run it on the checker's inputs (**Ctrl T**)", Icon::none, true})) check(desk);

  const bool has_hint = hints_shown_ < std::ssize(exercise.hints);
  const bool may_see = !has_hint || so_far.has_passed || so_far.has_seen_solution;
  const bool is_asked = pressed(ImGuiMod_Ctrl | ImGuiKey_H);
  const bool wants_hint = add({hints_shown_ == 0 ? "Hint" : "Another hint", "Each says more than the last (**Ctrl H**)",
                               Icon::none, false, has_hint});
  const bool wants_solution =
      add({"Solution", may_see ? "Show or hide one solution (**Ctrl H**)" : "Try the hints first.", Icon::none,
           solution_.has_value(), may_see});
  if (wants_hint || (is_asked && has_hint)) {
    desk.progress.add(*lesson_, {.hints_shown = ++hints_shown_});
  } else if (!wants_solution && !is_asked) {
    if (so_far.has_passed)
      chip(painter, {row.right() - chip_width(painter, "passed"), row.centre().y}, "passed", painter.theme.good);
    return;
  } else if (!std::exchange(solution_, std::nullopt)) {
    solution_ = text_of(exercise.solution);
    desk.progress.add(*lesson_, {.has_seen_solution = true});
  }
  wanted_ = Part::help;
  frames_to_scroll_ = 2;
}

ExercisePanel::Wish ExercisePanel::draw(const Painter& painter, Rect area, OpenProgram& desk,
                                        const std::string& onward) {
  update(desk);
  const course::Exercise& exercise = *lesson_->exercise;
  panel(painter, area, "Exercise");
  draw_buttons(painter, area.cut_bottom(40).inset(12, 6), desk);

  const ScrollArea scroll(painter, "exercise", area);
  scroll.scroll_by_keys(ImGuiMod_Ctrl);
  Column column{scroll.painter(), {12, 0, scroll.visible().width - 14, 0}};
  column.add(exercise.task, {painter.theme.text, 14});
  column.add(
      "**Ctrl Enter** runs your `main`, so that you can step through it. **Ctrl T** checks your answer, with a `main` "
      "of the checker's own.",
      {painter.theme.muted, 12}, 12);
  const float help_top = draw_help(column, desk);
  const float result_top = column.rest.y;
  Wish wish;
  if (request_) {
    column.painter.line({12, result_top}, {column.rest.right(), result_top}, painter.theme.border);
    column.rest.y += 10;
    if (checked_revision_ != desk.workbench.revision())
      column.add("You have edited your answer since this check.", {painter.theme.warning, 12}, 4);
    draw_result(column, exercise, onward, wish);
  }
  scroll.set_content(0, column.rest.y);
  if (frames_to_scroll_ > 0) {
    --frames_to_scroll_;
    if (wanted_ == Part::task) scroll.scroll_to(0);
    if (wanted_ == Part::help) scroll.reveal(help_top, result_top);
    if (wanted_ == Part::result) scroll.reveal(result_top, column.rest.y);
  }
  return wish;
}

}  // namespace warpstep::ui
