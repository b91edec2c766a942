#include "front/ui/kit/dialog.h"

namespace warpstep::ui {

Dialog::Dialog(const Painter& painter, Rect area, const std::string& title, State& state, Point size)
    : painter_(painter), state_(state) {
  if (state == State::open && !ImGui::IsPopupOpen(title.c_str())) state = State::closed;
  if (state == State::closed) return;
  state = State::open;
  overlay_.emplace(painter, title.c_str());
  const Theme& theme = painter.theme;
  painter.fill(whole_window(painter), faded(theme.window, 0.72F));
  const Rect card = area.inset(std::max(8.0F, (area.width - size.x) / 2), std::max(8.0F, (area.height - size.y) / 2));
  painter.box(card, theme.panel, theme.muted, 10);
  body = card.inset(18, 14);
  painter.text({body.x, body.cut_top(26, 6).centre().y}, title, {theme.text, 16, Face::bold});
}

Dialog::~Dialog() {
  if (state_ == State::open) keep_keys();
}

void Dialog::close() {
  state_ = State::closed;
  overlay_->close();
}

bool Dialog::draw_buttons(const Button& action, const std::string& keys) {
  Rect row = body.cut_bottom(28, 10);
  const bool is_clicked = button(painter_, row.cut_right(button_width(painter_, action.label) + 16, 6), action);
  if (button(painter_, row.cut_right(72, 10), {"Cancel", "**Esc**"})) close();
  const Prose prose(painter_, keys, {painter_.theme.muted, 11.5F}, row.width);
  prose.draw({row.x, row.centre().y - prose.height() / 2});
  return is_clicked;
}

bool Dialog::draw_text(Rect box, TextView& view, editing::TextBuffer& buffer, const TextView::Show& show) const {
  painter_.fill(box, painter_.theme.card, 6);
  painter_.outline(box, show.has_keys ? painter_.theme.accent : painter_.theme.border, 6, show.has_keys ? 1.5F : 1);
  return view.draw(painter_, box.inset(5, 5), buffer, show);
}

}  // namespace warpstep::ui
