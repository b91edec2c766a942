#include "front/ui/shell/help_screen.h"

#include <algorithm>

#include "front/ui/kit/prose.h"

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

void draw_host_keys(const Painter& painter, Rect& column) {
  draw_keys(painter, column, "Moving",
            {{"→  ←", "One step on, or back. Page Down and Page Up do the same."},
             {"Space", "Play or pause"},
             {"Home  End", "To the first step; run to the end"},
             {"↑  ↓  Enter", "Select a line, and run to it"},
             {"F  Shift F", "To the next finding, or the one before"},
             {"O", "Show the next source file"},
             {"Esc", "Stop a program that runs on"},
             {"R", "Restart, from the file as it is now"}});
  draw_keys(painter, column, "A lesson",
            {{"N  P", "The next note, or the one before"},
             {"Shift A to D  Q", "Answer a question; reveal it"},
             {"1 to 9  0", "One of its programs; the diff"},
             {"−  =  \\", "Move a slider; pick another"},
             {"Ctrl T", "Open the exercise; check it"},
             {"Ctrl H", "A hint, and then the solution"},
             {"L  F2", "The lessons; the error codes"}});
  draw_keys(painter, column, "Your own code",
            {{"Ctrl E", "Edit"},
             {"Ctrl Enter", "Save and run"},
             {"Ctrl Shift R", "Reset a lesson's file"},
             {"Ctrl I", "Arguments and input"},
             {"Ctrl O  Ctrl N", "Open; a scratch program"},
             {"Ctrl Shift S", "Save a recording"}});
}

void draw_window_keys(const Painter& painter, Rect& column) {
  draw_keys(painter, column, "Streams",
            {{"J", "Lay all the work out by its order"},
             {"Tab  Alt WASD", "There: select a piece of work"},
             {"Shift J", "There: whether copies take turns"}});
  draw_keys(painter, column, "The window",
            {{"T", "Light or dark"},
             {"F5", "Present. Page Down goes on, and Tab picks the panel."},
             {"Ctrl +  Ctrl −", "Larger or smaller; Ctrl 0 resets"},
             {"Shift ↑ ↓", "Scroll the explanation"},
             {"Ctrl arrows", "Scroll the memory diagram"},
             {"Ctrl Shift ↑ ↓", "Scroll the program's output"},
             {"F1  Ctrl Q", "This page; quit"}});
}

void draw_kernel_keys(const Painter& painter, Rect& column) {
  draw_keys(painter, column, "Inside a kernel",
            {{"I", "Into the launch, and back out"},
             {"Tab", "Grid, Warp, Speed or Races"},
             {"N  P", "The next launch, or the one before"}});
  draw_keys(painter, column, "Grid",
            {{"Arrows  Enter", "Choose a thread, and step inside. Shift moves by blocks."},
             {"+  −", "Zoom"},
             {"Space", "Play the launch"},
             {"F", "To its first mistake"}});
  draw_keys(painter, column, "Warp",
            {{"→  ←  Space", "Step by line, or play"},
             {"Y", "Run past the next barrier"},
             {"Shift arrows", "Another warp (↑ ↓) or block (← →)"},
             {"Ctrl ← →", "Choose a lane, and light its cells"},
             {"U  Shift U", "Sectors and banks; the next access"}});
  draw_keys(painter, column, "Speed and Races",
            {{"↑  ↓", "Choose a line, or a schedule"},
             {"A  W", "The line's next access; the worst line"},
             {"C  G", "Compare; time it on the GPU"}});
}

void draw_buffer_keys(const Painter& painter, Rect& column) {
  draw_keys(painter, column, "Buffers",
            {{"B  M", "Select the next; show it alone"},
             {"Z X  W A S D", "Zoom and pan; **K** links all buffers"},
             {"[  ]  ,  .", "Row width; slice"},
             {"Alt arrows  H", "Choose a cell; ask who wrote it"},
             {"V  C  E", "View menu; colour scale; export"},
             {"G  Shift G", "Difference; pin this step as its base"}});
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
  draw_host_keys(painter, first);
  Rect second = rest.cut_left(width, 28);
  draw_kernel_keys(painter, second);
  draw_window_keys(painter, second);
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
  draw_mark("hatched", theme.text, "Cells that were never given a value. NaN is chequered magenta.");
  draw_mark("framed", theme.error, "Cells that a finding is about. A bar with a tip marks an access beyond that end.");
  draw_mark("0", theme.good, "The status of the line's last CUDA call. Point at it for its meaning.");
  draw_buffer_keys(painter, third);
  scroll.set_content(0, std::max({first.y, second.y, third.y}) + 16);
}

}  // namespace warpstep::ui
