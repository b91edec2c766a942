#include "front/ui/kit/prose.h"

#include <algorithm>

namespace warpstep::ui {

Prose::Prose(const Painter& painter, std::string_view text, const Style& style, float width)
    : painter_(painter), line_height_(style.size * 1.42F), pen_{0, line_height_ / 2} {
  bool is_code = false;
  bool is_bold = false;
  bool is_joined = false;  // Short code is not broken at its spaces.
  std::vector<Run> word;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest[0] == '`') {
      is_code = !is_code;
      is_joined = is_code && painter.width(rest.substr(1, std::min<std::size_t>(rest.find('`', 1), 100) - 1),
                                           {0, style.size, Face::code}) < 0.8F * width;
    } else if (!is_code && rest.starts_with("**")) {
      is_bold = !is_bold;
      ++at;
    } else if (rest.starts_with("\n\n")) {
      place(word, width);
      new_line();
      pen_.y += line_height_ * 0.4F;
      ++at;
    } else {
      const Style current = is_code ? Style{painter.theme.literal, style.size * 0.95F, Face::code}
                                    : Style{style.colour, style.size, is_bold ? Face::bold : style.face};
      if (word.empty() || word.back().style.face != current.face) word.push_back({{}, "", current});
      const bool is_space = rest[0] == ' ' || rest[0] == '\n';
      word.back().text += is_space ? ' ' : rest[0];
      // A word too long for any line is broken between characters.
      const bool ends_character = rest.size() == 1 || (static_cast<unsigned char>(rest[1]) & 0xC0U) != 0x80;
      const bool is_overlong = word.back().text.size() > 16 && ends_character &&
                               painter.width(word.back().text, current) > width - 2 * style.size;
      if ((is_space && !is_joined) || is_overlong) place(word, width);
    }
  }
  place(word, width);
  height_ = runs_.empty() ? 0 : runs_.back().at.y + line_height_ / 2;
}

void Prose::new_line() { pen_ = {0, pen_.y + line_height_}; }

void Prose::place(std::vector<Run>& word, float room) {
  float needed = 0;
  for (const Run& piece : word)
    needed += painter_.width(std::string_view(piece.text).substr(0, piece.text.find_last_not_of(' ') + 1), piece.style);
  if (pen_.x > 0 && pen_.x + needed > room) new_line();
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
