#include "front/ui/buffers/history_panel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/model/value.h"
#include "core/narration/launch_narration.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {
namespace {

using Kind = CellEvent::Kind;

std::string describe_thread(const CellEvent& event) {
  const replay::Write& write = event.write;
  std::string name = narration::thread_name(event.launch->shape, write.block, write.thread());
  name[0] = 'T';
  const int others = std::popcount(write.lanes) - 1;
  const std::string with =
      others == 0 ? "" : fmt::format(", with {} of its warp", diagnosis::counted(others, "other lane"));
  return fmt::format("**{}** {} it in `{}`{}{}.", name, write.is_atomic ? "updated" : "wrote", event.launch->kernel,
                     event.launch->number == 1 ? "" : fmt::format(" (launch {})", event.launch->number), with);
}

std::string describe(const RunView& run, const CellStory& story, const CellEvent& event) {
  const Region& region = story.region;
  switch (event.kind) {
    case Kind::made:
      return region.is_variable || region.allocator.empty() ? "It was declared."
                                                            : fmt::format("`{}` made the buffer.", region.allocator);
    case Kind::host:
      return run.trace().steps[event.step]->kind == StepKind::loop ? "**The host** wrote it, in a loop."
                                                                   : "**The host** wrote it.";
    case Kind::call:
      return fmt::format("`{}` **{}** it.", event.call,
                         event.call.find("Memset") != std::string::npos ? "filled" : "copied into");
    case Kind::thread: return describe_thread(event);
    case Kind::unknown_thread:
      return fmt::format("`{}` wrote to this buffer. That launch was not kept, so its threads cannot be asked.",
                         event.launch->kernel);
    default:
      return event.launch ? fmt::format("{} in that launch.", diagnosis::counted(event.count, "earlier write"))
                          : "Go to an earlier step for what came before.";
  }
}

/// Returns whether it was chosen.
bool draw_event(Column& outer, const RunView& run, OpenHistory& history, const CellStory& story, const CellEvent& event,
                std::size_t number) {
  const Painter& painter = outer.painter;
  const Theme& theme = painter.theme;
  Column column{painter, outer.rest.inset(8, 0)};
  column.rest.y += 5;
  const bool is_inside = history.is_of_launch();
  std::string place = event.line.known()           ? run.line_name(event.line)
                      : event.kind == Kind::thread ? "Library code"
                                                   : "The start";
  if (event.kind != Kind::thread) place = fmt::format("{}, {}step {}", place, is_inside ? "host " : "", event.step);
  const Rect heading = column.rest.cut_top(16, 1);
  painter.text({heading.x, heading.centre().y}, place, {theme.muted, 11.5F});
  if (event.bits)
    painter.text_right({heading.right(), heading.centre().y},
                       "= " + format_number(history.type(), *event.bits, history.type().size == 8 ? 12 : 7),
                       {theme.text, 12.5F, Face::code});
  column.add(describe(run, story, event), {theme.text, 12.5F}, 3);
  if (event.kind == Kind::thread) {
    const auto sources = narration::describe_uses(*event.regions, event.write.sources, AccessKind::read,
                                                  is_inside ? narration::Naming::kernel : narration::Naming::host);
    column.add(sources.empty() ? "It had read no cell." : fmt::format("It had read {}.", fmt::join(sources, "; ")),
               {history.lit() == &event ? theme.text : theme.muted, 12}, 3);
  }
  const Rect card{outer.rest.x, outer.rest.y, outer.rest.width, column.rest.y - outer.rest.y + 2};
  outer.rest.y = card.bottom() + 5;
  const bool is_hovered = painter.hovers(card);
  if (is_hovered && (ImGui::GetIO().MouseDelta.x != 0 || ImGui::GetIO().MouseDelta.y != 0)) history.selected = number;
  if (is_hovered) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  const bool is_selected = history.selected == number;
  if (is_selected) painter.fill(card, faded(theme.accent, 0.1F), 6);
  painter.outline(card, is_selected ? theme.accent : theme.border, 6);
  return (is_hovered && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) || (is_selected && pressed(actions.confirm));
}

}  // namespace

void draw_history_panel(const Painter& painter, Rect area, const RunView& run, RunNavigator& navigator) {
  OpenHistory& history = navigator.history;
  const Theme& theme = painter.theme;
  Rect header = panel(painter, area, "Who wrote this cell?");
  if (header_button(painter, header, actions.close)) return history.close();
  const auto* reply = history.reply();
  const int way = way_of(actions.scroll_page);
  history.move_selection(way);
  const ScrollArea scroll(painter, "history", area);
  Column column{scroll.painter(), {10, 0, scroll.visible().width - 12, 0}};
  std::size_t count = 0;
  for (const CellStory& story : reply != nullptr ? std::span(reply->answer) : std::span<const CellStory>()) {
    const std::string name = "`" + replay::cell_name(story.region, story.offset) + "`";
    column.add(&story == reply->answer.data() ? name : "It was copied from " + name, {theme.text, 14, Face::bold}, 5);
    if (story.events.empty() && reply->is_final)
      column.add("No thread of this block has written it yet.", {theme.muted, 12.5F});
    for (const CellEvent& event : story.events) {
      if (event.kind == Kind::more) {
        column.add(describe(run, story, event), {theme.muted, 12}, 5);
        continue;
      }
      const float top = column.rest.y;
      if (draw_event(column, run, history, story, event, count)) navigator.jump(jump_to(event));
      if (history.selected == count++ && way != 0) scroll.reveal(top, column.rest.y);
    }
    const bool is_untouched = story.events.size() == 1 && story.events[0].kind == Kind::made &&
                              !(story.region.contents && story.region.contents->mask.written(story.offset));
    if (is_untouched && reply->is_final)
      column.add("**Nothing has written it:** no copy, and no thread.", {theme.warning, 12.5F});
    column.rest.y += 5;
  }
  if (reply != nullptr && !reply->problem.empty())
    column.add("Its history cannot be told: " + reply->problem + ".", {theme.error, 12.5F});
  column.add(reply != nullptr && reply->is_final
                 ? "Click an entry to go to that moment, or use **Up**, **Down** and **Enter**."
                 : "Replaying…",
             {theme.muted, 11.5F});
  scroll.set_content(0, column.rest.y);
}

}  // namespace warpstep::ui
