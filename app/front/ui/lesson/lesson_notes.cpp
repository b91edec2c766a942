#include "front/ui/lesson/lesson_notes.h"

#include <fmt/format.h>

#include "core/course/notes.h"
#include "core/course/quotes.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {
namespace {

constexpr float badge_room = 30;

enum class Mark : std::uint8_t { open, chosen, right, wrong };

/// True when it is clicked.
bool draw_choice(Column& column, std::size_t index, const course::Choice& choice, Mark mark, bool shows_why) {
  const Painter& painter = column.painter;
  const Theme& theme = painter.theme;
  const Colour colour = mark == Mark::right ? theme.good : mark == Mark::wrong ? theme.error : theme.accent;
  const float width = column.rest.width - badge_room - 6;
  const Prose text(painter, choice.text, {theme.text, 13}, width);
  const Prose why(painter, shows_why ? (choice.is_right ? "**Right.** " : "**No.** ") + choice.why : "",
                  {theme.text, 12.5F}, width);
  const Rect card{column.rest.x, column.rest.y, column.rest.width,
                  text.height() + (shows_why ? why.height() + 4 : 0) + 10};
  const bool is_clicked = painter.item(fmt::format("choice {}", index), card);
  painter.fill(card, mark != Mark::open ? faded(colour, 0.14F) : ImGui::IsItemHovered() ? theme.border : theme.card, 6);
  painter.outline(card, mark == Mark::open ? theme.border : colour, 6);
  const Point badge{card.x + 15, card.y + 14};
  if (mark == Mark::right || mark == Mark::wrong) {
    verdict_mark(painter, badge, mark == Mark::right);
  } else {
    painter.text_centred(badge, std::string(1, static_cast<char>('A' + index)), {colour, 12.5F, Face::bold});
  }
  painter.record(card, fmt::format("[choice {}]", index + 1));
  why.draw({card.x + badge_room, card.y + 9 + text.draw({card.x + badge_room, card.y + 5})});
  column.rest.y = card.bottom() + 4;
  return is_clicked;
}

}  // namespace

void LessonNotes::follow(RunView& scene) {
  const bool is_new_run = std::exchange(run_, scene.player.run_number()) != scene.player.run_number();
  if (is_new_run) answers_.clear();
  if (scene.variant == nullptr || scene.step() == nullptr) {
    placed_.clear();
    note_.reset();
    return;
  }
  const Steps& steps = scene.trace().steps;
  const bool has_grown = is_new_run || placed_.size() != steps.size();
  if (has_grown) placed_ = course::place_notes(*scene.variant, scene.sources(), steps);
  if (std::exchange(cursor_, scene.player.cursor()) == scene.player.cursor() && !has_grown) return;

  for (note_step_ = cursor_; note_step_ > 0 && placed_[note_step_] == nullptr;) --note_step_;
  note_.reset();
  if (placed_[note_step_] == nullptr) return;
  note_ =
      course::fill_values(*placed_[note_step_], {scene.sources(), scene.past().first(note_step_ + 1), scene.device()});
  // Its right answer is the original program's.
  if (scene.is_changed) note_->question.reset();
  if (note() == nullptr || note_->buffer.empty()) return;
  if (const Region* buffer = course::buffer_named(*scene.step(), note_->buffer)) scene.selection.buffer = buffer->id;
}

bool LessonNotes::is_asking() const {
  return note() != nullptr && note_->question && !(answers_.contains(cursor_) && answers_.at(cursor_).is_revealed);
}

void LessonNotes::reveal() {
  answers_[cursor_].is_revealed = true;
  frames_to_show_ = 2;
}

void LessonNotes::choose(const RunView& scene, std::size_t choice) {
  Answer& answer = answers_[cursor_];
  answer.latest = choice;
  frames_to_show_ = 2;
  // A class votes first, and the teacher reveals.
  if (scene.is_presenting && !answer.is_revealed) return;
  answer.tried.insert(choice);
  answer.is_revealed |= note_->question->choices[choice].is_right;
}

std::optional<Rect> LessonNotes::draw_question(Column& column, const RunView& scene) {
  const Painter& painter = column.painter;
  const course::Question& question = *note_->question;
  const Answer answer = answers_[cursor_];
  column.add("PREDICT", {painter.theme.accent, 11, Face::bold}, 1);
  column.add(question.text, {painter.theme.text, 13.5F, Face::bold}, 6);
  std::optional<Rect> explained;
  for (std::size_t i = 0; i < question.choices.size(); ++i) {
    const course::Choice& choice = question.choices[i];
    const bool is_known = answer.is_revealed || answer.tried.contains(i);
    const bool is_latest = answer.latest == i;
    const Mark mark = !is_known                               ? (is_latest ? Mark::chosen : Mark::open)
                      : choice.is_right                       ? Mark::right
                      : is_latest || answer.tried.contains(i) ? Mark::wrong
                                                              : Mark::open;
    const bool shows_why = is_known && (is_latest || choice.is_right);
    const float top = column.rest.y;
    if (draw_choice(column, i, choice, mark, shows_why) ||
        pressed(ImGuiMod_Shift | static_cast<ImGuiKeyChord>(ImGuiKey_A + i)))
      choose(scene, i);
    if (!shows_why) continue;
    if (!explained) explained = Rect{0, top, 0, 0};
    explained->height = column.rest.y - explained->y;
  }
  if (pressed(ImGuiKey_Q)) reveal();
  if (!answer.is_revealed && !scene.is_presenting) {
    Rect row = column.rest.cut_top(24, 2);
    if (button(painter, row.cut_left(button_width(painter, "Reveal"), 8), {"Reveal", "Show the answer (**Q**)"}))
      reveal();
    painter.text({row.x, row.centre().y},
                 fmt::format("Click one, or Shift A to {}", static_cast<char>('A' + question.choices.size() - 1)),
                 {painter.theme.muted, 11.5F});
  }
  column.rest.y += Column::gap - 2;
  // A new content height takes a frame to be known.
  return explained && frames_to_show_-- > 0 ? explained : std::nullopt;
}

std::optional<Rect> LessonNotes::draw_note(Column& column, const RunView& scene) {
  if (note() == nullptr) return std::nullopt;
  if (!note_->text.empty()) column.add(note_->text, {column.painter.theme.text, 13.5F});
  return note_->question ? draw_question(column, scene) : std::nullopt;
}

void LessonNotes::draw_earlier_note(Column& column) const {
  if (!note_ || note() != nullptr || note_->text.empty()) return;
  column.add(fmt::format("From step {}", note_step_), {column.painter.theme.muted, 11.5F, Face::bold}, 2);
  column.add(note_->text, {column.painter.theme.muted, 12.5F});
}

void LessonNotes::go_to_next_note(RunView& scene) const {
  if (scene.variant == nullptr || !scene.player.can_go_forward()) return;
  const auto has_note = [variant = *scene.variant, program = scene.state().program](const Steps& steps,
                                                                                    std::size_t step) {
    return course::note_at(variant, program->sources, std::span(steps).first(step + 1)) != nullptr;
  };
  scene.player.go_to({.step = cursor_ + 1, .test = has_note});
}

void LessonNotes::go_to_previous_note(RunView& scene) const {
  std::size_t step = std::max<std::size_t>(std::min(cursor_, placed_.size()), 1) - 1;
  while (step > 0 && placed_[step] == nullptr) --step;
  scene.player.go_to({step});
}

}  // namespace warpstep::ui
