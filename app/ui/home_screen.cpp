#include "ui/home_screen.h"

#include <algorithm>

#include "ui/prose.h"

namespace warpstep::ui {

std::optional<std::size_t> HomeScreen::draw(const Painter& outer, Rect area,
                                            const std::vector<course::Lesson>& lessons) {
  const ScrollArea scroll(outer, "home", area);
  const Painter& painter = scroll.painter();
  const Theme& theme = painter.theme;
  const float width = std::min(780.0F, scroll.visible().width - 40);
  Rect column{(area.width - width) / 2, std::max(16.0F, (area.height - 620) / 2), width, 0};
  painter.text({column.x, column.cut_top(44).centre().y}, "See what CUDA does with your memory",
               {theme.text, 28, Face::bold});
  column.y += Prose(painter,
                    "Each lesson is a real program with a mistake that people really make. Step through it, watch the "
                    "pointers, and find out why it goes wrong.",
                    {theme.muted, 15}, width)
                  .draw({column.x, column.y}) +
              18;

  const int way = pressed(ImGuiKey_DownArrow) ? 1 : pressed(ImGuiKey_UpArrow) ? -1 : 0;
  std::optional<std::size_t> picked;
  if (!lessons.empty()) selected_ = (selected_ + lessons.size() + way) % lessons.size();
  for (std::size_t i = 0; i < lessons.size(); ++i) {
    const Rect card = column.cut_top(70, 8);
    const bool has_key = i < 9 && pressed(static_cast<ImGuiKeyChord>(ImGuiKey_1 + i));
    if (painter.item(lessons[i].id, card) || has_key || (i == selected_ && pressed(ImGuiKey_Enter)))
      picked = selected_ = i;
    if (i == selected_ && way != 0) scroll.reveal(card.y, card.bottom());
    painter.fill(card, ImGui::IsItemHovered() ? theme.card : theme.panel, 10);
    painter.outline(card, i == selected_ ? theme.accent : theme.border, 10, i == selected_ ? 1.6F : 1);
    const Point badge{card.x + 36, card.centre().y};
    painter.dot(badge, 17, faded(theme.accent, 0.18F));
    painter.text_centred(badge, std::to_string(i + 1), {theme.accent, 16, Face::bold});
    const Style title{theme.text, 16, Face::bold};
    const Style summary{theme.muted, 13};
    painter.text({card.x + 68, card.y + 24}, painter.fit(lessons[i].title, title, width - 84), title);
    painter.text({card.x + 68, card.y + 47}, painter.fit(lessons[i].summary, summary, width - 84), summary);
  }
  column.y +=
      Prose(painter,
            "**Stuck on a program of your own?** Drop its `.cu` file on this window, or start with `./run FILE.cu`.",
            {theme.muted, 14}, width)
          .draw({column.x, column.y + 10});
  scroll.set_content(0, column.y + 24);
  return picked;
}

}  // namespace warpstep::ui
