#include "front/ui/lesson/verdict_view.h"

#include <fmt/format.h>

#include <cmath>

#include "core/model/value.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {
namespace {

using course::CellState;

constexpr float mark_room = 24;
constexpr float max_map_height = 130;
constexpr std::size_t max_listed = 3;

/// A square of the map stands for `group` × `group` cells.
struct MapShape {
  std::size_t columns = 1;
  std::size_t rows = 1;
  std::size_t group = 1;
  float pitch = 0;
};

MapShape shape_of(const course::WrongBuffer& buffer, float width) {
  const std::size_t count = buffer.cells.size();
  MapShape shape{buffer.columns};
  // A list is wrapped at a whole number of warps.
  if (buffer.columns == 0) {
    for (shape.columns = 32; shape.columns * shape.columns < 4 * count;) shape.columns *= 2;
    shape.columns = std::min(shape.columns, count);
  }
  shape.rows = (count + shape.columns - 1) / shape.columns;
  const float fit =
      std::min({width / static_cast<float>(shape.columns), max_map_height / static_cast<float>(shape.rows), 16.0F});
  shape.group = static_cast<std::size_t>(std::ceil(3 / fit));
  shape.pitch = std::floor(fit * static_cast<float>(shape.group));
  return shape;
}

/// The first wrong cell of a square, or else its first.
std::size_t telling_cell(const course::WrongBuffer& buffer, const MapShape& shape, std::size_t row,
                         std::size_t column) {
  for (std::size_t y = row; y < std::min(row + shape.group, shape.rows); ++y) {
    for (std::size_t x = column; x < std::min(column + shape.group, shape.columns); ++x) {
      const std::size_t index = y * shape.columns + x;
      if (index < buffer.cells.size() && buffer.cells[index].state != CellState::right) return index;
    }
  }
  return row * shape.columns + column;
}

void draw_cell(const Painter& painter, Rect square, CellState state) {
  const Theme& theme = painter.theme;
  if (state == CellState::right) painter.fill(square, faded(theme.good, 0.22F));
  if (state == CellState::wrong) painter.fill(square, theme.error);
  if (state == CellState::unwritten) painter.outline(square, theme.warning);
}

void draw_key(Column& column) {
  const Painter& painter = column.painter;
  Rect row = column.rest.cut_top(16, 3);
  for (const auto& [state, label] :
       {std::pair(CellState::right, "right"), {CellState::wrong, "wrong"}, {CellState::unwritten, "never written"}}) {
    draw_cell(painter, row.cut_left(9, 5).inset(0, 3.5F), state);
    row.cut_left(painter.text({row.x, row.centre().y}, label, {painter.theme.muted, 11.5F}), 12);
  }
}

void draw_map(Column& column, const course::WrongBuffer& buffer) {
  const Painter& painter = column.painter;
  const MapShape shape = shape_of(buffer, column.rest.width);
  const float top = column.rest.y;
  for (std::size_t row = 0; row < shape.rows; row += shape.group) {
    Rect strip = column.rest.cut_top(shape.pitch);
    for (std::size_t x = 0; x < shape.columns && row * shape.columns + x < buffer.cells.size(); x += shape.group) {
      const Rect square = strip.cut_left(shape.pitch);
      const std::size_t index = telling_cell(buffer, shape, row, x);
      draw_cell(painter, {square.x, square.y, square.width - 1, square.height - 1}, buffer.cells[index].state);
      if (painter.hovers(square)) tooltip(painter, buffer.describe(index) + ".");
    }
  }
  painter.record({column.rest.x, top, column.rest.width, column.rest.y - top}, "[wrong cells of " + buffer.name + "]");
  column.rest.y += 3;
  draw_key(column);
}

void draw_wrong_cells(Column& column, const course::WrongBuffer& buffer) {
  const Theme& theme = column.painter.theme;
  column.add(fmt::format("Wrong cells in `{}`: **{} of {}**", buffer.name, format_count(buffer.wrong_count()),
                         format_count(buffer.cells.size())),
             {theme.text, 13}, 4);
  if (buffer.cells.size() > 1) draw_map(column, buffer);
  for (std::size_t i = 0, listed = 0; i < buffer.cells.size() && listed < max_listed; ++i) {
    if (buffer.cells[i].state == CellState::right) continue;
    column.add(buffer.describe(i) + ".", {theme.text, 12.5F}, 1);
    ++listed;
  }
  column.rest.y += 5;
}

void draw_remark(Column& column, const course::Remark& remark) {
  const Theme& theme = column.painter.theme;
  std::string text = remark.message;
  if (!text.empty() && remark.line == 0) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  column.add((remark.line > 0 ? fmt::format("**Line {}:** ", remark.line) : "") + text, {theme.text, 13}, 4);
  if (!remark.fix.empty()) column.add("**Fix:** " + remark.fix, {theme.muted, 13}, 6);
}

void draw_marked(Column& column, bool is_right, const std::string& text, float room) {
  verdict_mark(column.painter, {column.rest.x + 8, column.rest.y + 9}, is_right);
  column.rest.y += Prose(column.painter, text, {column.painter.theme.text, 13}, room - mark_room)
                       .draw({column.rest.x + mark_room, column.rest.y}) +
                   6;
}

void draw_details(Column& outer, const course::CaseVerdict& one) {
  Column column{outer.painter, outer.rest};
  column.rest.cut_left(mark_room);
  for (const course::WrongBuffer& buffer : one.wrong) draw_wrong_cells(column, buffer);
  if (!one.remark.empty()) column.add(one.remark, {outer.painter.theme.text, 13}, 4);
  if (one.wrong.empty() && !one.faults[0].kind.empty() && one.has_results)
    column.add("The numbers came out right, but the program has a fault:", {outer.painter.theme.muted, 13}, 4);
  for (const course::Remark& fault : one.faults) draw_remark(column, fault);
  outer.rest.y = column.rest.y + 4;
}

/// The smallest case is often too small to show a pattern, and the largest too large to read.
std::size_t case_to_explain(const course::Verdict& verdict) {
  const auto shows_pattern = [](const course::CaseVerdict& one) {
    return !one.wrong.empty() && one.wrong[0].cells.size() >= 16;
  };
  auto found = std::ranges::find_if(verdict.cases, shows_pattern);
  if (found == verdict.cases.end()) found = std::ranges::find(verdict.cases, false, &course::CaseVerdict::passed);
  return found - verdict.cases.begin();
}

}  // namespace

std::optional<std::size_t> draw_verdict(Column& column, const course::Verdict& verdict) {
  const Painter& painter = column.painter;
  const std::size_t right = verdict.cases_passed();
  const std::string title = verdict.passed()                  ? "Passed"
                            : !verdict.compile_errors.empty() ? "It does not compile"
                            : right == verdict.cases.size()
                                ? "Right numbers, but not there yet"
                                : fmt::format("Not yet: {} of {} cases pass", right, verdict.cases.size());
  column.add(title, {verdict.passed() ? painter.theme.good : painter.theme.error, 16, Face::bold}, 6);
  for (const course::Remark& error : verdict.compile_errors) draw_remark(column, error);

  std::optional<std::size_t> to_step;
  const std::size_t explained = case_to_explain(verdict);
  for (std::size_t i = 0; i < verdict.cases.size(); ++i) {
    const course::CaseVerdict& one = verdict.cases[i];
    const bool has_key = i == (explained < verdict.cases.size() ? explained : verdict.cases.size() - 1);
    const Button plain{actions.step_case.label, "Run your code on this very input"};
    const Button look = has_key ? look_of(actions.step_case, plain) : plain;
    const Rect place{column.rest.right() - button_width(painter, look.label), column.rest.y - 2,
                     button_width(painter, look.label), 22};
    ImGui::PushID(static_cast<int>(i));
    if ((!one.passed() || (has_key && !verdict.passed())) &&
        (button(painter, place, look) || (has_key && pressed(actions.step_case))))
      to_step = i;
    ImGui::PopID();
    draw_marked(column, one.passed(), "`" + one.label + "`", column.rest.width - place.width - 6);
    if (i == explained) draw_details(column, one);
  }
  for (const course::LimitVerdict& limit : verdict.limits)
    draw_marked(column, limit.is_met, limit.text, column.rest.width);
  column.rest.y += 4;
  return to_step;
}

}  // namespace warpstep::ui
