#include "front/ui/kit/notices.h"

#include <algorithm>

#include "front/ui/kit/prose.h"

namespace warpstep::ui {

std::size_t Notices::add(const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    if (std::ranges::count(waiting_, text) == 0) waiting_.push_back(text);
  }
  return texts.size();
}

void Notices::draw(const Painter& painter, Rect& area, float gap) {
  if (waiting_.empty()) return;
  const Theme& theme = painter.theme;
  const Button look{"Dismiss", "**F4**"};
  const Prose prose(painter, waiting_.front(), {theme.text, 13}, area.width - 110);
  Rect bar = area.cut_top(std::max(prose.height(), 20.0F) + 12, gap);
  painter.fill(bar, faded(theme.warning, 0.14F), 8);
  painter.outline(bar, theme.warning, 8);
  prose.draw({bar.x + 12, bar.centre().y - prose.height() / 2});
  if (button(painter, bar.cut_right(84).cut_top(32).inset(5, 4), look) || pressed(ImGuiKey_F4)) waiting_.pop_front();
}

}  // namespace warpstep::ui
