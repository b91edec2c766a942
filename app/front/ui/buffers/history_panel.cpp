#include "front/ui/buffers/history_panel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/figures/use_lights.h"
#include "core/model/value.h"
#include "core/narration/launch_narration.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {
namespace {

using session::CellEvent;
using session::CellStory;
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

std::string describe(const RunView& scene, const CellStory& story, const CellEvent& event) {
  const Region& region = story.region;
  switch (event.kind) {
    case Kind::made:
      return region.is_variable || region.allocator.empty() ? "It was declared."
                                                            : fmt::format("`{}` made the buffer.", region.allocator);
    case Kind::host:
      return scene.trace().steps[event.step]->kind == StepKind::loop ? "**The host** wrote it, in a loop."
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

Jump jump_to(const CellEvent& event) {
  if (event.kind != Kind::thread) return {event.step};
  const replay::Write& write = event.write;
  return {event.step, event.launch, {write.block, write.warp, replay::Seek::By::access, write.access}, write.lane()};
}

}  // namespace

HistoryPanel::HistoryPanel(session::TaskPool& background)
    : stories_(background, [this](const Asked& asked, const auto& stop, const auto& publish) {
        auto& [program, historian] = historian_;
        if (std::exchange(program, asked.state->program) != asked.state->program) historian.emplace(program);
        return historian->tell(asked.state->trace.steps, asked.question, stop, publish);
      }) {}

void HistoryPanel::open(const RunView& scene, const session::CellQuestion& question, const Type& type) {
  close();
  asked_ = {scene.player.shared_state(), question};
  type_ = {.kind = type.kind, .name = type.name, .size = type.size, .enumerators = type.enumerators};
  cell_ = std::make_shared<const std::vector<AddressRange>>(1, AddressRange{question.offset, question.size});
}

void HistoryPanel::close() {
  asked_.reset();
  reply_.reset();
  selected_.reset();
  lit_ = nullptr;
  stories_.drop();
}

void HistoryPanel::add_lights(std::map<RegionId, CellOverlay>& overlays, const Theme& theme) const {
  if (!asked_) return;
  if (lit_ != nullptr) ui::add_lights(overlays, theme, *lit_->regions, {reply_, &lit_->write.sources});
  overlays[asked_->question.region].lights.push_back({"this cell", theme.written, cell_});
}

bool HistoryPanel::draw_event(Column& outer, const RunView& scene, const CellStory& story, const CellEvent& event,
                              std::size_t number) {
  const Painter& painter = outer.painter;
  const Theme& theme = painter.theme;
  Column column{painter, outer.rest.inset(8, 0)};
  column.rest.y += 5;
  const bool is_inside = asked_->question.last_launch != 0;
  std::string place = event.line.known()           ? scene.line_name(event.line)
                      : event.kind == Kind::thread ? "Library code"
                                                   : "The start";
  if (event.kind != Kind::thread) place = fmt::format("{}, {}step {}", place, is_inside ? "host " : "", event.step);
  const Rect heading = column.rest.cut_top(16, 1);
  painter.text({heading.x, heading.centre().y}, place, {theme.muted, 11.5F});
  if (event.bits)
    painter.text_right({heading.right(), heading.centre().y},
                       "= " + format_number(type_, *event.bits, type_.size == 8 ? 12 : 7),
                       {theme.text, 12.5F, Face::code});
  column.add(describe(scene, story, event), {theme.text, 12.5F}, 3);
  // Until one is selected, the first thread stands for it.
  if (event.kind == Kind::thread && (selected_ ? selected_ == number : lit_ == nullptr)) lit_ = &event;
  if (event.kind == Kind::thread) {
    const auto sources = narration::describe_uses(*event.regions, event.write.sources, AccessKind::read,
                                                  is_inside ? narration::Naming::kernel : narration::Naming::host);
    column.add(sources.empty() ? "It had read no cell." : fmt::format("It had read {}.", fmt::join(sources, "; ")),
               {lit_ == &event ? theme.text : theme.muted, 12}, 3);
  }
  const Rect card{outer.rest.x, outer.rest.y, outer.rest.width, column.rest.y - outer.rest.y + 2};
  outer.rest.y = card.bottom() + 5;
  const bool is_hovered = painter.hovers(card);
  if (is_hovered && (ImGui::GetIO().MouseDelta.x != 0 || ImGui::GetIO().MouseDelta.y != 0)) selected_ = number;
  if (is_hovered) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  const bool is_selected = selected_ == number;
  if (is_selected) {
    painter.fill(card, faded(theme.accent, 0.1F), 6);
    selected_span_ = {card.y, card.bottom()};
  }
  painter.outline(card, is_selected ? theme.accent : theme.border, 6);
  return (is_hovered && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) || (is_selected && pressed(ImGuiKey_Enter));
}

std::optional<Jump> HistoryPanel::draw(const Painter& painter, Rect area, const RunView& scene) {
  const Theme& theme = painter.theme;
  Rect header = panel(painter, area, "Who wrote this cell?");
  if (button(painter, header.cut_right(50).inset(0, 4), {"Close", "**Esc**"}) || pressed(ImGuiKey_Escape)) {
    close();
    return std::nullopt;
  }
  reply_ = stories_.reply_to(*asked_);
  lit_ = nullptr;
  const ScrollArea scroll(painter, "history", area);
  Column column{scroll.painter(), {10, 0, scroll.visible().width - 12, 0}};
  std::optional<Jump> jump;
  std::size_t count = 0;
  for (const CellStory& story : reply_ ? std::span(reply_->answer) : std::span<const CellStory>()) {
    const std::string name = "`" + replay::cell_name(story.region, story.offset) + "`";
    column.add(&story == reply_->answer.data() ? name : "It was copied from " + name, {theme.text, 14, Face::bold}, 5);
    if (story.events.empty() && reply_->is_final)
      column.add("No thread of this block has written it yet.", {theme.muted, 12.5F});
    for (const CellEvent& event : story.events) {
      if (event.kind == Kind::more) {
        column.add(describe(scene, story, event), {theme.muted, 12}, 5);
      } else if (draw_event(column, scene, story, event, count++)) {
        jump = jump_to(event);
      }
    }
    const bool is_untouched = story.events.size() == 1 && story.events[0].kind == Kind::made &&
                              !(story.region.contents && story.region.contents->mask.written(story.offset));
    if (is_untouched && reply_->is_final)
      column.add("**Nothing has written it:** no copy, and no thread.", {theme.warning, 12.5F});
    column.rest.y += 5;
  }
  if (reply_ && !reply_->problem.empty())
    column.add("Its history cannot be told: " + reply_->problem + ".", {theme.error, 12.5F});
  column.add(reply_ && reply_->is_final ? "Click an entry to go to that moment, or use **Up**, **Down** and **Enter**."
                                        : "Replaying…",
             {theme.muted, 11.5F});
  if (const int way = pressed(ImGuiKey_DownArrow) ? 1 : pressed(ImGuiKey_UpArrow) ? -1 : 0; way != 0 && count != 0) {
    selected_ = selected_ ? (*selected_ + count + way) % count : 0;
  } else if (selected_ && (ImGui::IsKeyDown(ImGuiKey_DownArrow) || ImGui::IsKeyDown(ImGuiKey_UpArrow) ||
                           ImGui::IsKeyReleased(ImGuiKey_DownArrow) || ImGui::IsKeyReleased(ImGuiKey_UpArrow))) {
    scroll.reveal(selected_span_.first, selected_span_.second);
  }
  scroll.set_content(0, column.rest.y);
  return jump;
}

}  // namespace warpstep::ui
