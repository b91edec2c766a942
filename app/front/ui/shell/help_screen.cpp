#include "front/ui/shell/help_screen.h"

#include <algorithm>

#include "front/ui/kit/prose.h"

namespace warpstep::ui {
namespace {

constexpr float key_width = 112;

void draw_heading(const Painter& painter, Rect& column, const char* title) {
  painter.text({column.x, column.cut_top(34).y + 20}, title, {painter.theme.text, 14.5F, Face::bold});
}

void draw_row(const Painter& painter, Rect& column, const std::string& keys, const char* meaning) {
  const Prose left(painter, keys, {painter.theme.accent, 12, Face::bold}, key_width - 6);
  const Prose right(painter, meaning, {painter.theme.text, 12}, column.width - key_width);
  column.y += std::max(left.draw({column.x, column.y}), right.draw({column.x + key_width, column.y})) + 1;
}

std::string keys_of(const Action& action) {
  const auto key = [](ImGuiKeyChord chord) { return chord & ~ImGuiMod_Mask_; };
  // Another way to type the same sign is not worth a mention.
  const bool has_other =
      action.keys[1] != 0 && key(action.keys[1]) != key(action.keys[0]) && key(action.keys[1]) < ImGuiKey_Apostrophe;
  return key_name(action) + (has_other ? ", " + key_name(action.keys[1]) : "");
}

void draw_legend(const Painter& painter, Rect& column) {
  const Theme& theme = painter.theme;
  draw_heading(painter, column, "Reading the pictures");
  const auto draw_mark = [&](const char* label, Colour colour, const char* meaning) {
    chip(painter, {column.x, column.y + 9}, label, colour);
    draw_row(painter, column, "", meaning);
  };
  draw_mark("never set", theme.warning, "A pointer that was given no value. A number shows as **?**.");
  draw_mark("null", theme.muted, "A pointer to nothing");
  draw_mark("dangling", theme.error, "A pointer to memory that is gone. Its arrow is dashed.");
  draw_mark("leaked", theme.warning, "Memory that nothing points to any more");
  draw_mark("yellow", theme.changed, "What the step changed");
  draw_mark("hatched", theme.text, "Cells that were never given a value. NaN is chequered magenta.");
  draw_mark("framed", theme.error, "Cells that a finding is about. A bar with a tip marks an access beyond that end.");
  draw_mark("0", theme.good, "The status of the line's last CUDA call. Point at it for its meaning.");
}

}  // namespace

void draw_help_screen(const Painter& outer, Rect area) {
  constexpr float gap = 18;
  outer.fill(area, outer.theme.panel, 8);
  const ScrollArea scroll(outer, "help", area);
  scroll.scroll_by_keys(actions.scroll_page);
  const Painter& painter = scroll.painter();
  Rect rest = Rect{0, 4, scroll.visible().width, 0}.inset(gap, 0);
  std::vector<Rect> columns(std::clamp(static_cast<int>(rest.width / 300), 1, 4));
  const float width = (rest.width + gap) / static_cast<float>(columns.size()) - gap;
  for (Rect& column : columns) column = rest.cut_left(width, gap);
  draw_legend(painter, columns.back());
  // Each group goes into the column that is shortest so far.
  Rect* column = nullptr;
  for (auto action = actions.all.begin(); action != actions.all.end(); ++action) {
    if (column == nullptr || action->heading != action[-1].heading) {
      column = &*std::ranges::min_element(columns, {}, &Rect::y);
      draw_heading(painter, *column, action->heading);
    }
    std::string keys = keys_of(*action);
    const char* meaning = action->meaning;
    if (action + 1 != actions.all.end() && *action[1].meaning == 0) {
      ++action;
      keys += " " + key_name(action->back[0] & ~ImGuiMod_Mask_) + " " + key_name(action->keys[0] & ~ImGuiMod_Mask_);
    }
    draw_row(painter, *column, keys, meaning);
  }
  scroll.set_content(0, std::ranges::max(columns, {}, &Rect::y).y + 16);
}

}  // namespace warpstep::ui
