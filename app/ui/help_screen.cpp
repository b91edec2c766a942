#include "ui/help_screen.h"

#include <algorithm>

#include "ui/prose.h"

namespace warpstep::ui {
namespace {

struct Entry {
  const char* key;
  const char* meaning;
};

void draw_heading(const Painter& painter, Rect& column, const char* title) {
  painter.text({column.x, column.cut_top(40).y + 24}, title, {painter.theme.text, 15, Face::bold});
}

void draw_meaning(const Painter& painter, Rect& column, const char* meaning) {
  constexpr float key_width = 122;
  column.y += Prose(painter, meaning, {painter.theme.text, 13}, column.width - key_width)
                  .draw({column.x + key_width, column.y}) +
              4;
}

void draw_keys(const Painter& painter, Rect& column, const char* title, std::initializer_list<Entry> entries) {
  draw_heading(painter, column, title);
  for (const Entry& entry : entries) {
    painter.text({column.x, column.y + 9}, entry.key, {painter.theme.accent, 13, Face::bold});
    draw_meaning(painter, column, entry.meaning);
  }
}

}  // namespace

void draw_help_screen(const Painter& outer, Rect area) {
  const Theme& theme = outer.theme;
  outer.fill(area, theme.panel, 8);
  const ScrollArea scroll(outer, "help", area);
  scroll.scroll_by_keys(ImGuiMod_None);
  const Painter& painter = scroll.painter();
  const float width = std::min(380.0F, (scroll.visible().width - 96) / 3);
  Rect rest{(scroll.visible().width - 3 * width - 56) / 2, 12, 0, 0};

  Rect first = rest.cut_left(width, 28);
  draw_keys(painter, first, "Moving",
            {{"→  ←", "One step on, or back. Page Down and Page Up do the same."},
             {"Space", "Play or pause"},
             {"Home  End", "To the first step; run to the end"},
             {"↑  ↓  Enter", "Select a line, and run to it"},
             {"F  Shift F", "To the next finding, or the one before"},
             {"O", "Show the next source file"},
             {"Esc", "Stop a program that runs on"},
             {"R", "Restart, from the file as it is now"},
             {"1 to 9", "One of the lesson's programs"},
             {"L", "The list of lessons"}});
  draw_keys(painter, first, "The window",
            {{"T", "Light or dark"},
             {"Ctrl +  Ctrl −", "Larger or smaller; Ctrl 0 resets"},
             {"F1", "This page"},
             {"Ctrl Q", "Quit"}});

  Rect second = rest.cut_left(width, 28);
  draw_keys(painter, second, "Buffers",
            {{"B", "Select the next buffer"},
             {"Z  X", "Zoom in and out, as the wheel does"},
             {"W A S D", "Pan, as dragging does"},
             {"[  ]", "Narrower or wider rows"},
             {"C", "The next colour scale"},
             {"M", "Show the selected buffer alone"}});
  draw_keys(painter, second, "Scrolling",
            {{"Shift ↑ ↓", "The explanation"},
             {"Ctrl arrows", "The memory diagram"},
             {"Ctrl Shift ↑ ↓", "The program's output"}});

  Rect third = rest.cut_left(width);
  draw_heading(painter, third, "Reading the pictures");
  const auto draw_mark = [&](const char* label, Colour colour, const char* meaning) {
    chip(painter, {third.x, third.y + 9}, label, colour);
    draw_meaning(painter, third, meaning);
  };
  draw_mark("never set", theme.warning, "A pointer that was given no value. A number shows as **?**.");
  draw_mark("null", theme.muted, "A pointer to nothing");
  draw_mark("dangling", theme.error, "A pointer to memory that is gone. Its arrow is dashed.");
  draw_mark("leaked", theme.warning, "Memory that nothing points to any more");
  draw_mark("yellow", theme.text, "What the step changed");
  draw_mark("hatched", theme.text, "Cells that were never written. NaN is chequered magenta.");
  draw_mark("framed", theme.error, "Cells that a finding is about. A bar with a tip marks an access beyond that end.");
  draw_mark("0", theme.good, "The status of the line's last CUDA call. Point at it for its meaning.");
  scroll.set_content(0, std::max({first.y, second.y, third.y}) + 16);
}

}  // namespace warpstep::ui
