#include "front/ui/kit/prose.h"

#include <algorithm>

#include "core/text/encoding.h"
#include "core/text/markup.h"

namespace warpstep::ui {

Prose::Prose(const Painter& painter, std::string_view text, const Style& style, float width)
    : painter_(painter), line_height_(style.size * 1.42F), pen_{0, line_height_ / 2} {
  std::vector<Run> word;
  for (const text::Paragraph& paragraph : text::read_markup(text)) {
    for (const text::Span& span : paragraph) {
      const Style current = span.is_code ? Style{painter.theme.literal, style.size * 0.95F, Face::code}
                                         : Style{style.colour, style.size, span.is_bold ? Face::bold : style.face};
      // Short code is not broken at its spaces.
      const bool is_joined =
          span.is_code && painter.width(span.text.substr(0, 99), {0, style.size, Face::code}) < 0.8F * width;
      for (std::string_view rest = span.text; !rest.empty(); rest.remove_prefix(text::character_size(rest))) {
        if (word.empty() || word.back().style.face != current.face) word.push_back({{}, "", current});
        const bool is_space = rest[0] == ' ' || rest[0] == '\n';
        word.back().text += is_space ? " " : rest.substr(0, text::character_size(rest));
        // A word too long for any line is broken between characters.
        const bool is_overlong =
            word.back().text.size() > 16 && painter.width(word.back().text, current) > width - 2 * style.size;
        if ((is_space && !is_joined) || is_overlong) place(word, width);
      }
    }
    place(word, width);
    pen_ = {0, pen_.y + 1.4F * line_height_};
  }
  height_ = runs_.empty() ? 0 : runs_.back().at.y + line_height_ / 2;
}

void Prose::place(std::vector<Run>& word, float room) {
  float needed = 0;
  for (const Run& piece : word)
    needed += painter_.width(std::string_view(piece.text).substr(0, piece.text.find_last_not_of(' ') + 1), piece.style);
  if (pen_.x > 0 && pen_.x + needed > room) pen_ = {0, pen_.y + line_height_};
  width_ = std::max(width_, pen_.x + needed);
  for (Run& piece : word) {
    if (!runs_.empty() && runs_.back().at.y == pen_.y && runs_.back().style.face == piece.style.face) {
      runs_.back().text += piece.text;
    } else {
      runs_.push_back({pen_, std::move(piece.text), piece.style});
    }
    pen_.x = runs_.back().at.x + painter_.width(runs_.back().text, runs_.back().style);
  }
  word.clear();
}

float Prose::draw(Point top_left) const {
  for (const Run& run : runs_) painter_.text({top_left.x + run.at.x, top_left.y + run.at.y}, run.text, run.style);
  return height_;
}

}  // namespace warpstep::ui
