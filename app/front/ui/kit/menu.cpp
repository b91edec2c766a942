#include "front/ui/kit/menu.h"

#include <imgui_internal.h>

#include <algorithm>
#include <cmath>

#include "front/ui/kit/prose.h"
#include "front/ui/kit/typing.h"

namespace warpstep::ui {
namespace {

constexpr float menu_padding = 12;
constexpr float menu_row_height = 26;
constexpr float menu_label_width = 78;
constexpr std::uint64_t max_typed = 999'999'999'999;

/// Unlike `pressed`, also while text is being typed.
bool is_struck(ImGuiKey key) { return ImGui::GetIO().KeyMods == 0 && ImGui::IsKeyPressed(key); }

bool is_enter_struck() {
  return ImGui::IsKeyPressed(ImGuiKey_Enter, false) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter, false);
}

}  // namespace

void Menu::open(const char* id, State& state) {
  state.row = 0;
  state.rows = 100;  // They are not yet counted, and a quick key must not wrap around.
  state.typed.reset();
  ImGui::OpenPopup(id);
}

Menu::Menu(const Painter& outer, const char* id, State& state, Point corner, float width) : state_(state) {
  if (!ImGui::IsPopupOpen(id)) return;
  const float scale = outer.scale();
  const ImVec2 size{std::round(width * scale), std::round(std::max(state.height, 1.0F) * scale)};
  const ImVec2 end = outer.pixel(corner);
  const ImVec2 start{std::max(end.x - size.x, 4.0F), std::max(end.y - size.y, 4.0F)};
  ImGui::SetNextWindowPos(start);
  ImGui::SetNextWindowSize(size);
  if (!ImGui::BeginPopup(id,
                         ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse))
    return;
  const ImVec2 origin = outer.pixel({});
  const Painter& painter =
      painter_.emplace(outer.named("dialog").within({(start.x - origin.x) / scale, (start.y - origin.y) / scale}));
  painter.fill({0, 0, width, state.height}, painter.theme.panel, 8);
  painter.outline({0, 0, width, state.height}, painter.theme.muted, 8);
  rest_ = {menu_padding, menu_padding - 3, width - 2 * menu_padding, 0};

  const bool is_back_tab = ImGui::GetIO().KeyMods == ImGuiMod_Shift && ImGui::IsKeyPressed(ImGuiKey_Tab);
  const int way = is_struck(ImGuiKey_DownArrow) || is_struck(ImGuiKey_Tab) ? 1
                  : is_struck(ImGuiKey_UpArrow) || is_back_tab             ? -1
                                                                           : 0;
  state.row = (std::min(state.row, state.rows - 1) + way + state.rows) % state.rows;
  if (way != 0) state.typed.reset();
}

Menu::~Menu() {
  if (!is_open()) return;
  if (is_struck(ImGuiKey_Escape)) close();
  state_.rows = std::max(rows_, 1);
  state_.height = rest_.y + menu_padding - 4;
  ImGui::EndPopup();
}

void Menu::close() {
  ImGui::CloseCurrentPopup();
  use_up(ImGuiKey_Escape);
  use_up(ImGuiKey_Enter);
}

bool Menu::is_entered() const { return !is_on_button_ && is_enter_struck(); }

void Menu::add_text(const std::string& prose, const Style& style) {
  rest_.y += Prose(*painter_, prose, style, rest_.width).draw({rest_.x, rest_.y + 2}) + 6;
}

Rect Menu::add_row(const std::string& label) {
  const Painter& painter = *painter_;
  Rect row = rest_.cut_top(menu_row_height, 1);
  if (painter.hovers(row) && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
    state_.row = rows_;
    state_.typed.reset();
  }
  ++rows_;
  if (is_current()) {
    painter.fill(row.inset(-6, 0), faded(painter.theme.accent, 0.16F), 6);
    painter.fill({row.x - 6, row.y + 4, 2.5F, row.height - 8}, painter.theme.accent, 1);
  }
  const Rect name = row.cut_left(menu_label_width);
  painter.text({name.x + 1, name.centre().y}, label, {is_current() ? painter.theme.text : painter.theme.muted, 12.5F});
  return row.inset(0, 2);
}

int Menu::draw_stepper(Rect area, const std::string& label, const std::string& value) {
  const Painter& painter = *painter_;
  int way = !is_current() ? 0 : pressed(ImGuiKey_RightArrow) ? 1 : pressed(ImGuiKey_LeftArrow) ? -1 : 0;
  if (button(painter, area.cut_left(24, 3), {"[" + label + " before]", "", Icon::back})) way = -1;
  if (button(painter, area.cut_right(24, 3), {"[" + label + " after]", "", Icon::forward})) way = 1;
  painter.fill(area, painter.theme.card, 6);
  const Style style{painter.theme.text, 12.5F};
  painter.text_centred(area.centre(), painter.fit(value, style, area.width - 6), style);
  return way;
}

int Menu::add_choice(const std::string& label, const std::string& value) {
  return draw_stepper(add_row(label), label, value);
}

Menu::NumberEdit Menu::add_number(const std::string& label, const std::string& value) {
  const Rect area = add_row(label);
  if (!is_current()) return {draw_stepper(area, label, value)};
  std::optional<std::uint64_t>& typed = state_.typed;
  const auto before = typed;
  for (const ImWchar letter : ImGui::GetIO().InputQueueCharacters) {
    if (letter >= '0' && letter <= '9') typed = std::min(typed.value_or(0) * 10 + (letter - '0'), max_typed);
  }
  if (pressed(ImGuiKey_Backspace)) typed = typed.value_or(0) / 10;
  // What was typed may be out of range, so the value that it gave is shown too.
  const std::string digits = std::to_string(typed.value_or(0));
  const bool is_taken = value == digits || value.starts_with(digits + " ");
  const int way = draw_stepper(area, label, !typed || is_taken ? value : digits + " gives " + value);
  if (way != 0) typed.reset();
  return {way, typed != before ? typed : std::nullopt};
}

bool Menu::add_field(const std::string& label, std::string& text) {
  field_row_ = rows_;
  const Rect area = add_row(label);
  std::array<char, 1024> letters{};
  text.copy(letters.data(), letters.size() - 1);
  const std::string id = "##" + label;
  const bool is_active = ImGui::GetActiveID() == ImGui::GetID(id.c_str());
  if (is_current() && !is_active && !ImGui::IsMouseDown(ImGuiMouseButton_Left)) ImGui::SetKeyboardFocusHere();
  if (!is_current() && is_active) ImGui::ClearActiveID();
  ImGui::SetCursorScreenPos(painter_->pixel({area.x, area.y}));
  ImGui::SetNextItemWidth(area.width * painter_->scale());
  // Tab moves between rows, and Esc would take back what was typed.
  ImGui::PushItemFlag(ImGuiItemFlags_NoTabStop, !is_current());
  const bool is_edited = ImGui::InputText(id.c_str(), letters.data(), letters.size()) && !is_struck(ImGuiKey_Escape);
  ImGui::PopItemFlag();
  if (is_edited) text = letters.data();
  painter_->record(area, (ImGui::IsItemActive() ? "[typing " : "[field ") + text + "]");
  return is_edited;
}

bool Menu::add_button(const Button& look) {
  const Rect area = add_row("");
  is_on_button_ |= is_current();
  return button(*painter_, area, look) || (is_current() && look.is_enabled && is_enter_struck());
}

}  // namespace warpstep::ui
