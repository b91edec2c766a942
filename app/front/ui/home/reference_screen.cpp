#include "front/ui/home/reference_screen.h"

#include <fmt/format.h>
#include <imgui_internal.h>

#include "core/error_codes/error_codes.h"
#include "front/ui/kit/overlay.h"
#include "front/ui/kit/typing.h"

namespace warpstep::ui {
namespace {

using namespace error_codes;

/// Unlike `pressed`, also while text is being typed.
bool is_struck_here(ImGuiKey key) {
  return ImGui::IsWindowFocused(ImGuiFocusedFlags_RootAndChildWindows | ImGuiFocusedFlags_NoPopupHierarchy) &&
         ImGui::IsKeyPressed(key);
}

Colour colour_of(const Theme& theme, ErrorOrigin origin) {
  switch (origin) {
    case ErrorOrigin::answer: return theme.good;
    case ErrorOrigin::fault: return theme.error;
    case ErrorOrigin::machine: return theme.warning;
    default: return theme.accent;
  }
}

void add_heading(Column& column, const char* title) {
  column.painter.text({column.rest.x, column.rest.cut_top(38).y + 21}, title, {column.theme.muted, 13, Face::bold});
}

void add_explanation(Column& column, const ErrorCode& code) {
  const Painter& painter = column.painter;
  const Theme& theme = painter.theme;
  const Colour colour = colour_of(theme, code.origin);
  Rect title = column.rest.cut_top(34, 4);
  const float middle = title.centre().y;
  title.cut_left(painter.text({title.x, middle}, std::to_string(code.status), {colour, 26, Face::bold}), 14);
  const Style name{theme.text, title.width < 480 ? 16.0F : 21.0F, Face::code};
  painter.text({title.x, middle + 1}, error_name(code.status), name, title.width);
  const std::string old =
      code.old_number == 0 ? "" : fmt::format(" Before CUDA 10.1 its number was {}.", code.old_number);
  column.add(fmt::format("CUDA prints “{}”.{}", error_message(code.status), old), {theme.muted, 13.5F}, 14);
  if (code.origin != ErrorOrigin::unknown) column.add(code.meaning, {theme.text, 17}, 14);

  if (const std::string meaning = origin_meaning(code.origin); !meaning.empty()) {
    const float indent = chip_width(painter, origin_name(code.origin)) + 24;
    const Prose prose(painter, meaning, {theme.text, 13.5F}, column.rest.width - indent - 12);
    const Rect box = column.rest.cut_top(prose.height() + 20, 6);
    painter.fill(box, theme.card, 8);
    chip(painter, {box.x + 12, box.y + 20}, origin_name(code.origin), colour);
    prose.draw({box.x + indent, box.y + 10});
  }
  if (!code.causes.empty()) add_heading(column, "Usual causes");
  for (const std::string& cause : code.causes) {
    painter.dot({column.rest.x + 5, column.rest.y + 11}, 2.5F, theme.muted);
    column.add(cause, {theme.text, 14.5F}, 5, 18);
  }
  add_heading(column, "What to do");
  column.add(code.remedy, {theme.text, 14.5F}, 5);
}

}  // namespace

void ReferenceScreen::search() {
  found_ = search_errors(query_);
  // The list starts with success, which nobody comes to look up.
  selected_ = query_.empty() ? 1 : 0;
  has_moved_ = true;
}

void ReferenceScreen::show(Status status) {
  query_.clear();
  must_reload_ = true;
  search();
  auto place = std::ranges::lower_bound(found_, status);
  if (place == found_.end() || *place != status) place = found_.insert(place, status);
  selected_ = place - found_.begin();
}

void ReferenceScreen::draw_field(const Painter& painter, Rect area) {
  std::array<char, 4096> letters{};
  query_.copy(letters.data(), letters.size() - 1);
  const char* id = "##error search";
  ImGuiInputTextState* state = ImGui::GetInputTextState(ImGui::GetID(id));
  if (std::exchange(must_reload_, false) && state != nullptr) state->ReloadUserBufAndMoveToEnd();
  if (ImGui::GetActiveID() != ImGui::GetID(id) && !ImGui::IsMouseDown(ImGuiMouseButton_Left) &&
      !ImGui::IsMouseReleased(ImGuiMouseButton_Left) && !ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup))
    ImGui::SetKeyboardFocusHere();
  ImGui::SetCursorScreenPos(painter.pixel({area.x, area.y}));
  ImGui::SetNextItemWidth(area.width * painter.scale());
  ImGui::PushFont(nullptr, 17);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding,
                      {10 * painter.scale(), (area.height * painter.scale() - ImGui::GetFontSize()) / 2});
  // Esc would take back what was typed.
  if (ImGui::InputText(id, letters.data(), letters.size()) && !ImGui::IsKeyPressed(ImGuiKey_Escape)) {
    query_ = letters.data();
    search();
  }
  ImGui::PopStyleVar();
  ImGui::PopFont();
  painter.outline(area, painter.theme.accent, 6, 1.6F);
  painter.record(area, (ImGui::IsItemActive() ? "[typing " : "[field ") + query_ + "]");
  const Style hint{painter.theme.muted, 13.5F};
  if (query_.empty())
    painter.text({area.x + 14, area.centre().y}, "A number, a name, a message or words", hint, area.width - 20);
}

void ReferenceScreen::draw_list(const Painter& outer, Rect area) {
  const ScrollArea scroll(outer, "codes", area);
  const Painter& painter = scroll.painter();
  const Theme& theme = painter.theme;
  Rect rest{0, 0, scroll.visible().width - 2, 0};
  if (has_moved_) {
    const float top = static_cast<float>(selected_) * 44;
    scroll.reveal(top, top + 44);
  }
  for (std::size_t i = 0; i < found_.size(); ++i) {
    const Status status = found_[i];
    Rect row = rest.cut_top(42, 2);
    if (painter.item(std::to_string(status), row)) {
      selected_ = i;
      has_moved_ = true;
    }
    if (i == selected_ || ImGui::IsItemHovered())
      painter.fill(row, faded(theme.accent, i == selected_ ? 0.16F : 0.07F), 8);
    if (i == selected_) painter.fill({row.x, row.y + 8, 3, row.height - 16}, theme.accent, 1);
    const ErrorOrigin origin = error_code(status).origin;
    painter.text_right({row.cut_left(44, 12).right(), row.centre().y}, std::to_string(status),
                       {colour_of(theme, origin), 15, Face::bold});
    row.cut_right(8);
    painter.text({row.x, row.y + 13}, error_name(status), {theme.text, 13, Face::code}, row.width);
    if (origin == ErrorOrigin::fault || origin == ErrorOrigin::machine) {
      const std::string label = origin_name(origin);
      chip(painter, {row.cut_right(chip_width(painter, label), 6).x, row.y + 30}, label, colour_of(theme, origin));
    }
    painter.text({row.x, row.y + 30}, error_message(status), {theme.muted, 12}, row.width);
  }
  scroll.set_content(0, rest.y);
}

std::optional<course::ProgramIndex> ReferenceScreen::draw_entry(const Painter& outer, Rect area,
                                                                const std::vector<course::Lesson>& lessons) {
  const ErrorCode code = error_code(found_[selected_]);
  const auto programs = course::programs_that_provoke(lessons, error_name(code.status));
  const bool is_tabbed = is_struck_here(ImGuiKey_Tab) && !programs.empty();
  const bool is_entered = is_struck_here(ImGuiKey_Enter) || is_struck_here(ImGuiKey_KeypadEnter);
  const int pages = is_struck_here(ImGuiKey_PageDown) ? 1 : is_struck_here(ImGuiKey_PageUp) ? -1 : 0;

  const ScrollArea scroll(outer, "entry", area);
  const Painter& painter = scroll.painter();
  if (std::exchange(has_moved_, false)) {
    scroll.scroll_to(0);
    link_ = 0;
  }
  if (pages != 0) scroll.scroll_to(std::max(0.0F, scroll.visible().y + static_cast<float>(pages) * area.height * 0.7F));
  if (is_tabbed) link_ = (link_ + (ImGui::GetIO().KeyShift ? programs.size() - 1 : 1)) % programs.size();
  const float margin = area.width < 600 ? 16 : 32;
  Column column{painter, {margin, margin * 0.7F, std::min(780.0F, scroll.visible().width - 2 * margin), 0}};
  add_explanation(column, code);

  if (!programs.empty() || !code.why_no_lesson.empty()) add_heading(column, "See it happen");
  if (programs.empty() && !code.why_no_lesson.empty())
    column.add("No lesson is about it. " + code.why_no_lesson, {painter.theme.muted, 14.5F});
  std::optional<course::ProgramIndex> picked;
  Point at{column.rest.x, column.rest.y + 2};
  for (std::size_t i = 0; i < programs.size(); ++i) {
    const course::Lesson& lesson = lessons[programs[i].lesson];
    const std::string label =
        fmt::format("{}. {} · {}", programs[i].lesson + 1, lesson.title, lesson.variants[programs[i].variant].label);
    const float width = std::min(column.rest.width, button_width(painter, label));
    if (at.x + width > column.rest.right() + 1) at = {column.rest.x, at.y + 38};
    const Rect place{at.x, at.y, width, 30};
    if (button(painter, place, {label, "Open this program (**Tab** and **Enter**)"}) || (i == link_ && is_entered))
      picked = programs[i];
    if (i == link_) draw_focus(painter, place);
    if (i == link_ && is_tabbed) scroll.reveal(place.y, place.bottom());
    at.x += width + 10;
    column.rest.y = place.bottom();
  }
  scroll.set_content(0, column.rest.y + 16);
  return picked;
}

ReferenceScreen::Choice ReferenceScreen::draw(const Painter& painter, Rect area,
                                              const std::vector<course::Lesson>& lessons) {
  // The key that brought the screen up may still count as pressed.
  if (std::exchange(last_frame_, ImGui::GetFrameCount()) + 1 != ImGui::GetFrameCount()) {
    for (const ImGuiKey key : {ImGuiKey_F2, ImGuiKey_Enter, ImGuiKey_KeypadEnter}) use_up(key);
    has_moved_ = true;
  }
  Choice choice{.closes = is_struck_here(ImGuiKey_Escape) || is_struck_here(ImGuiKey_F2)};
  const int way = is_struck_here(ImGuiKey_DownArrow) ? 1 : is_struck_here(ImGuiKey_UpArrow) ? -1 : 0;
  if (way != 0 && !found_.empty()) {
    selected_ = turned(selected_, way, found_.size());
    has_moved_ = true;
  }
  Rect list = area.cut_left(std::min(400.0F, area.width * 0.4F), 6);
  const Rect beside = panel(painter, list, "CUDA's error codes");
  painter.text_right({beside.right(), beside.centre().y}, "Esc goes back", {painter.theme.muted, 12});
  draw_field(painter, list.cut_top(34, 8).inset(10, 0));
  list.cut_left(8);
  draw_list(painter, list);
  painter.fill(area, painter.theme.panel, 8);
  if (found_.empty()) {
    placeholder(painter, area,
                "No error code fits. Try its number, such as `700`, paste the line that your program printed, or use "
                "fewer words.");
  } else {
    choice.program = draw_entry(painter, area, lessons);
  }
  if (choice.closes || choice.program) {
    for (const ImGuiKey key : {ImGuiKey_Escape, ImGuiKey_F2, ImGuiKey_Enter, ImGuiKey_KeypadEnter}) use_up(key);
    ImGui::ClearActiveID();
  }
  return choice;
}

}  // namespace warpstep::ui
