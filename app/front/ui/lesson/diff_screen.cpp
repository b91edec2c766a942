#include "front/ui/lesson/diff_screen.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/files.h"
#include "core/figures/code_colours.h"
#include "core/figures/shown_lines.h"
#include "core/text/encoding.h"

namespace warpstep::ui {
namespace {

using course::CodeLine;
using course::CodeWord;
using course::DiffRow;

constexpr float middle_gap = 8;
constexpr float smallest_type = 12;
constexpr float largest_type = 17;
constexpr std::size_t gutter_columns = 6;

/// The measures of one side.
struct Lettering {
  float width = 0;
  float size = 0;
  float advance = 0;

  float line_height() const { return std::round(size * 1.5F); }
  float gutter() const { return gutter_columns * advance; }
  std::size_t columns() const { return static_cast<std::size_t>(std::max(16.0F, (width - gutter() - 4) / advance)); }
};

/// The largest in which no line wraps; failing that, the smallest.
Lettering choose_type(const Painter& painter, const std::vector<DiffRow>& rows, float width) {
  std::size_t longest = 0;
  for (const DiffRow& row : rows)
    longest = std::max({longest, row.before ? row.before->text.size() : 0, row.after ? row.after->text.size() : 0});
  for (Lettering type{width, largest_type};; --type.size) {
    type.advance = painter.width("0000000000", {0, type.size, Face::code}) / 10;
    if (type.size <= smallest_type || type.columns() >= longest) return type;
  }
}

std::vector<LinePiece> wrap(const std::optional<CodeLine>& line, std::size_t columns) {
  return wrap_line(line ? line->text : std::string_view(), columns);
}

struct Side {
  const char* mark;
  Colour colour;
};

Side removed(const Theme& theme) { return {"−", theme.error}; }
Side added(const Theme& theme) { return {"+", theme.good}; }

void draw_piece(const Painter& painter, Point at, const Lettering& type, const CodeLine& line, LinePiece piece,
                Colour tint) {
  const Style plain{0, type.size, Face::code};
  const std::string_view text = line.text;
  const auto x_of = [&](std::size_t offset) {
    return at.x +
           painter.width(text.substr(piece.begin, std::clamp(offset, piece.begin, piece.end) - piece.begin), plain);
  };
  const auto is_here = [&](const CodeWord& word) { return word.end > piece.begin && word.begin < piece.end; };
  for (std::size_t i = 0; i < line.words.size(); ++i) {
    if (!line.words[i].is_changed || !is_here(line.words[i])) continue;
    const std::size_t begin = line.words[i].begin;
    while (i + 1 < line.words.size() && line.words[i + 1].is_changed && is_here(line.words[i + 1])) ++i;
    const Rect box{x_of(begin) - 1, at.y - type.line_height() / 2 + 1, x_of(line.words[i].end) - x_of(begin) + 2,
                   type.line_height() - 2};
    painter.fill(box, faded(tint, 0.24F), 3);
    painter.outline(box, faded(tint, 0.7F), 3);  // An underline would turn < into ≤.
    painter.record(box, fmt::format("[changed {}]", text.substr(begin, line.words[i].end - begin)));
  }
  for (const CodeWord& word : line.words) {
    if (!is_here(word)) continue;
    const std::size_t begin = std::max(word.begin, piece.begin);
    const Colour colour = word.is_changed ? painter.theme.text : colour_of(painter.theme, line.token(word));
    painter.text({x_of(begin), at.y}, text.substr(begin, std::min(word.end, piece.end) - begin),
                 {colour, type.size, Face::code});
  }
}

/// `change` is empty for a line that both programs have.
void draw_side(const Painter& painter, Rect area, const Lettering& type, const std::optional<CodeLine>& line,
               std::optional<Side> change) {
  const Theme& theme = painter.theme;
  if (!line) return painter.fill(area, faded(theme.border, 0.22F));
  float y = area.y + type.line_height() / 2;
  if (change) {
    painter.fill(area, faded(change->colour, 0.11F));
    painter.fill({area.x, area.y, 3, area.height}, change->colour);
    painter.text_centred({area.x + type.gutter() - 1.2F * type.advance, y}, change->mark,
                         {change->colour, type.size + 1, Face::bold});
    painter.record(area, fmt::format("[{} {}]", change->mark, line->number));
  }
  painter.text_right({area.x + type.gutter() - 2.4F * type.advance, y}, std::to_string(line->number),
                     {change ? theme.text : faded(theme.muted, 0.8F), type.size - 1.5F, Face::code});
  for (const LinePiece piece : wrap(line, type.columns())) {
    draw_piece(painter, {area.x + type.gutter() + static_cast<float>(piece.indent) * type.advance, y}, type, *line,
               piece, change ? change->colour : 0);
    y += type.line_height();
  }
}

}  // namespace

void DiffScreen::load(const course::Lesson& lesson, std::size_t pair) {
  pair_ = pair;
  rows_.clear();
  changes_.clear();
  problem_.clear();
  change_ = 0;
  // A new content height takes a frame to be known, and scrolling stops at the old one.
  frames_to_follow_ = 2;
  try {
    rows_ = course::diff(text::read(lesson.variants[pairs_[pair].before].source),
                         text::read(lesson.variants[pairs_[pair].after].source));
  } catch (const UserError& error) {
    problem_ = error.what();
  }
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (!rows_[i].is_changed()) continue;
    if (changes_.empty() || changes_.back().second + 1 < i) changes_.emplace_back(i, i);
    changes_.back().second = i;
  }
}

void DiffScreen::draw_buttons(const Painter& painter, Rect header, const course::Lesson& lesson) {
  if (const std::size_t count = changes_.size(); count > 1) {
    const bool goes_on =
        header_button(painter, header, actions.next_change, {fmt::format("Change {} of {}", change_ + 1, count)});
    const std::size_t wanted = (change_ + count + (goes_on ? 1 : way_of(actions.next_change))) % count;
    if (std::exchange(change_, wanted) != wanted) frames_to_follow_ = 1;
  }
  if (pairs_.size() < 2) return;
  constexpr float gap = 4;
  std::size_t wanted = (pair_ + pairs_.size() + way_of(actions.next_pair)) % pairs_.size();
  std::vector<std::string> labels;
  float needed = 0;
  for (const auto [before, after] : pairs_) {
    labels.push_back(fmt::format("{} → {}", lesson.variants[before].label, lesson.variants[after].label));
    needed += button_width(painter, labels.back()) + gap;
  }
  const float share = std::min(1.0F, header.width / needed);
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    const Rect place = header.cut_left((button_width(painter, labels[i]) + gap) * share - gap, gap).inset(0, 4);
    ImGui::PushID(static_cast<int>(i));
    if (button(painter, place, look_of(actions.next_pair, {labels[i], labels[i], Icon::none, i == pair_}))) wanted = i;
    ImGui::PopID();
  }
  if (wanted != pair_) load(lesson, wanted);
}

void DiffScreen::draw_titles(const Painter& painter, Rect area, const course::Lesson& lesson) const {
  const Theme& theme = painter.theme;
  painter.fill(area, theme.card);
  const float width = (area.width - ImGui::GetStyle().ScrollbarSize / painter.scale() - middle_gap) / 2;
  const auto draw_title = [&](std::size_t index, Side side, std::optional<CodeLine> DiffRow::*line) {
    Rect rest = area.cut_left(width, middle_gap).inset(12, 0);
    const float y = rest.centre().y;
    const auto count = std::ranges::count_if(rows_, [&](const DiffRow& row) { return row.is_changed() && row.*line; });
    const std::string tally = fmt::format("{}{} line{}", side.mark, count, count == 1 ? "" : "s");
    if (count > 0) chip(painter, {rest.cut_right(chip_width(painter, tally), 8).x, y}, tally, side.colour);
    const course::Variant& variant = lesson.variants[index];
    const Style bold{theme.text, 15, Face::bold};
    const Style code{theme.muted, 12, Face::code};
    rest.cut_left(painter.text({rest.x, y}, painter.fit(variant.label, bold, rest.width), bold), 10);
    if (rest.width > 40)
      painter.text({rest.x, y}, painter.fit(variant.source.filename().string(), code, rest.width), code);
  };
  draw_title(pairs_[pair_].before, removed(theme), &DiffRow::before);
  draw_title(pairs_[pair_].after, added(theme), &DiffRow::after);
}

void DiffScreen::draw_rows(const Painter& outer, Rect area) {
  const ScrollArea scroll(outer, "diff", area);
  const Painter& painter = scroll.painter();
  const Theme& theme = painter.theme;
  const Rect visible = scroll.visible();
  const Lettering type = choose_type(painter, rows_, (visible.width - middle_gap) / 2);
  std::vector<float> tops = {4};
  for (const DiffRow& row : rows_) {
    const std::size_t pieces =
        std::max(wrap(row.before, type.columns()).size(), wrap(row.after, type.columns()).size());
    Rect place{0, tops.back(), visible.width, static_cast<float>(pieces) * type.line_height()};
    tops.push_back(place.bottom());
    if (place.bottom() < visible.y || place.y > visible.bottom()) continue;
    const auto if_changed = [&](Side side) { return row.is_changed() ? std::optional(side) : std::nullopt; };
    draw_side(painter, place.cut_left(type.width, middle_gap), type, row.before, if_changed(removed(theme)));
    draw_side(painter, place, type, row.after, if_changed(added(theme)));
  }
  painter.fill({type.width + middle_gap / 2, visible.y, 1, visible.height}, theme.border);
  scroll.set_content(visible.width, tops.back() + 4);
  scroll.scroll_by_keys(actions.scroll_page);
  if (changes_.empty()) return;

  const auto [first, last] = changes_[change_];
  if (changes_.size() > 1) painter.outline({0, tops[first], visible.width, tops[last + 1] - tops[first]}, theme.muted);
  if (frames_to_follow_ == 0) return;
  --frames_to_follow_;
  // As many of the later changes as fit come into view with it.
  float bottom = tops[last + 1];
  for (const auto& later : std::span(changes_).subspan(change_)) {
    if (tops[later.second + 1] - tops[first] < visible.height - 2 * type.line_height()) bottom = tops[later.second + 1];
  }
  const float above = std::max(type.line_height(), (visible.height - (bottom - tops[first])) / 2);
  const float top = *std::ranges::lower_bound(tops, tops[first] - above);
  scroll.scroll_to(top == tops[0] ? 0 : top);
}

void DiffScreen::draw(const Painter& painter, Rect area, const course::Lesson& lesson, std::size_t variant) {
  const Rect header = panel(painter, area, "What changes");
  // The files are read again whenever the screen comes back, since they may have been edited.
  const bool was_away = std::exchange(last_frame_, ImGui::GetFrameCount()) + 1 < ImGui::GetFrameCount();
  const std::pair open(lesson.file, variant);
  const std::vector<course::VariantPair> pairs = course::pairs_of(lesson);
  if (pairs.empty())
    return placeholder(painter, area, "This lesson has one program. With two, they would stand side by side here.");
  if (was_away || open != opened_ || pairs != pairs_) {
    opened_ = open;
    pairs_ = pairs;
    load(lesson, course::pair_with(pairs_, variant));
  }
  draw_buttons(painter, header, lesson);
  draw_titles(painter, area.cut_top(30), lesson);
  if (!problem_.empty()) return placeholder(painter, area, problem_);
  if (changes_.empty()) {
    painter.text_centred(area.cut_top(28).centre(), "The two programs have the same text.", {painter.theme.muted, 13});
  }
  draw_rows(painter, area);
}

}  // namespace warpstep::ui
