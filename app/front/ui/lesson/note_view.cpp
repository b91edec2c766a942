#include "front/ui/lesson/note_view.h"

#include <fmt/format.h>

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

std::optional<Rect> draw_question(Column& column, const RunView& run, LessonNotes& notes) {
  const Painter& painter = column.painter;
  const course::Question& question = *notes.note()->question;
  const LessonNotes::Answer answer = notes.answer();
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
    if (draw_choice(column, i, choice, mark, shows_why) || pressed(actions.answer, i)) notes.choose(i);
    if (!shows_why) continue;
    if (!explained) explained = Rect{0, top, 0, 0};
    explained->height = column.rest.y - explained->y;
  }
  if (pressed(actions.reveal)) notes.reveal();
  if (!answer.is_revealed && !run.is_presenting) {
    Rect row = column.rest.cut_top(24, 2);
    if (button(painter, row.cut_left(button_width(painter, "Reveal"), 8), look_of(actions.reveal))) notes.reveal();
    painter.text({row.x, row.centre().y},
                 "Click one, or " +
                     key_name(Action{.keys = actions.answer.keys, .count = static_cast<int>(question.choices.size())}),
                 {painter.theme.muted, 11.5F});
  }
  column.rest.y += Column::gap - 2;
  return explained;
}

}  // namespace

std::optional<Rect> draw_note(Column& column, const RunView& run, LessonNotes& notes) {
  const course::Note* note = notes.note();
  if (note != nullptr && !note->text.empty()) column.add(note->text, {column.painter.theme.text, 13.5F});
  return note != nullptr && note->question ? draw_question(column, run, notes) : std::nullopt;
}

void draw_earlier_note(Column& column, const LessonNotes& notes) {
  if (notes.latest() == nullptr || notes.note() != nullptr || notes.latest()->text.empty()) return;
  column.add(fmt::format("From step {}", notes.latest_step()), {column.painter.theme.muted, 11.5F, Face::bold}, 2);
  column.add(notes.latest()->text, {column.painter.theme.muted, 12.5F});
}

}  // namespace warpstep::ui
