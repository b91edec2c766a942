#include <fmt/format.h>

#include "front/ui/kit/overlay.h"
#include "front/ui/lesson/panels.h"

namespace warpstep::ui {
namespace {

struct Stop {
  Rect TourStops::*place;
  const char* title;
  const char* text;
};

constexpr std::array<Stop, 6> all_stops = {{
    {&TourStops::source, "A real program, paused",
     is_in_browser ? "After this tour, the **right arrow** runs one line and the **left arrow** goes back.\n\nHere the "
                     "runs are recordings. A notebook or the desktop app runs your own code."
                   : "After this tour, the **right arrow** runs one line and the **left arrow** goes back.\n\n**Ctrl "
                     "E** lets you edit "
                     "the code and run your own version."},
    {&TourStops::words, "The lesson",
     "It says what each step did, and sometimes asks you to predict the next. Its **Next** button runs on to the next "
     "note, so you can follow a whole lesson with that alone."},
    {&TourStops::memory, "What is in memory",
     "Variables and allocations appear here as the program makes them: the CPU's on the left, the GPU's on the right. "
     "Each pointer is an arrow."},
    {&TourStops::buffers, "Arrays as pictures",
     "Each array becomes a picture, so a mistake is often plain to see. Zoom in for its numbers, or click a cell to "
     "learn which thread wrote it."},
    {&TourStops::timeline, "The whole run",
     "Every step is kept: drag along here to go back in time.\n\nOnce a kernel is launched, **I** takes you inside it, "
     "among its threads."},
    {&TourStops::tabs, "Then it is your turn",
     "These tabs hold the lesson's programs. **Diff** shows what changed between them, and **Exercise** gives you a "
     "problem to solve.\n\n**F1** lists all the keys."},
}};

/// On the first side of `target` that has room, or else over it.
Rect place_beside(Rect target, Rect area, float width, float height) {
  constexpr float reach = 36;
  const Rect room = area.inset(26, 24);
  Point at{target.centre().x - width / 2, target.centre().y - height / 2};
  const bool is_strip = target.height < height / 2;
  if (!is_strip && target.right() + reach + width <= room.right()) {
    at.x = target.right() + reach;
  } else if (!is_strip && target.x - reach - width >= room.x) {
    at.x = target.x - reach - width;
  } else if (target.bottom() + reach + height <= room.bottom()) {
    at.y = target.bottom() + reach;
  } else if (target.y - reach - height >= room.y) {
    at.y = target.y - reach - height;
  }
  return {std::max(room.x, std::min(at.x, room.right() - width)),
          std::max(room.y, std::min(at.y, room.bottom() - height)), width, height};
}

}  // namespace

bool draw_tour(const Painter& painter, Rect area, const TourStops& stops, std::size_t& current) {
  std::vector<Stop> shown;
  std::ranges::copy_if(all_stops, std::back_inserter(shown),
                       [&](const Stop& stop) { return (stops.*stop.place).width > 0; });
  if (shown.empty()) return true;
  current = std::min(current, shown.size() - 1);
  const Theme& theme = painter.theme;
  const Stop& stop = shown[current];
  const Rect target = (stops.*stop.place).inset(-2, -2);

  const Overlay overlay(painter, "tour");
  overlay.dim(target);
  painter.outline(target, theme.accent, 5, 2.4F);
  constexpr float width = 330;
  const Prose prose(painter, stop.text, {theme.text, 14}, width);
  Rect card = overlay.card(place_beside(target, area, width, prose.height() + 78));
  const Rect heading = card.cut_top(22, 10);
  painter.text({heading.x, heading.centre().y}, stop.title, {theme.text, 17, Face::bold});
  painter.text_right({heading.right(), heading.centre().y}, fmt::format("{} of {}", current + 1, shown.size()),
                     {theme.muted, 12.5F});
  prose.draw({card.x, card.y});

  Rect row = card.cut_bottom(30);
  const bool is_last = current + 1 == shown.size();
  const bool skips = button(painter, row.cut_left(120), Button{"Skip tour (Esc)"}) || overlay.struck(ImGuiKey_Escape);
  bool goes_on = button(painter, row.cut_right(84, 8), {is_last ? "Done" : "Go on", "**Enter**", Icon::none, true});
  for (const ImGuiKey key : {ImGuiKey_Enter, ImGuiKey_Space, ImGuiKey_RightArrow, ImGuiKey_PageDown})
    goes_on |= overlay.struck(key);
  const bool goes_back = current > 0 && (button(painter, row.cut_right(64), Button{"Back"}) ||
                                         overlay.struck(ImGuiKey_LeftArrow) || overlay.struck(ImGuiKey_PageUp));
  if (skips || (goes_on && is_last)) {
    overlay.close();
    current = 0;
    return true;
  }
  if (goes_on) ++current;
  if (goes_back) --current;
  return false;
}

}  // namespace warpstep::ui
