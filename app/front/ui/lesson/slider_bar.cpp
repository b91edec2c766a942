#include "front/ui/lesson/slider_bar.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "core/model/value.h"

namespace warpstep::ui {
namespace {

constexpr float slider_height = 24;

/// Returns the value that it should have. A drag counts when it ends, since each value is compiled.
std::int64_t draw_slider(const Painter& painter, Rect row, const OpenProgram::Slider& slider, bool has_keys) {
  const Theme& theme = painter.theme;
  const std::vector<std::int64_t>& values = slider.parameter->values;
  const Style label{has_keys ? theme.text : theme.muted, 12.5F};
  const Rect name = row.cut_left(std::min(150.0F, row.width * 0.34F));
  const Rect number = row.cut_right(44);
  painter.text({name.x, name.centre().y}, painter.fit(slider.parameter->label, label, name.width - 4), label);

  const Rect reset = row.cut_right(50).inset(0, 2);
  ImGui::PushID(slider.parameter);
  const bool is_reset =
      slider.value != slider.usual && button(painter, reset, {"Usual", "Back to the lesson's own value"});
  ImGui::PopID();
  if (is_reset) return slider.usual;
  const Rect track = row.inset(10, 0);
  const auto last = std::ssize(values) - 1;
  const auto place = [&](std::ptrdiff_t index) {
    return Point{track.x + track.width * static_cast<float>(index) / static_cast<float>(last), track.centre().y};
  };
  painter.item("slider " + slider.parameter->name, row);
  painter.record(track, "[slider " + slider.parameter->name + "]");
  const bool is_held = ImGui::IsItemActive();
  const bool is_let_go = ImGui::IsItemDeactivated();
  if (ImGui::IsItemHovered() && !is_held)
    tooltip(painter, fmt::format("Sets `{}` and runs the program again (**{}**)", slider.parameter->name,
                                 key_name(actions.slide)));
  const std::ptrdiff_t pointed_at =
      std::lround(std::clamp((painter.mouse().x - track.x) / track.width, 0.0F, 1.0F) * static_cast<float>(last));
  const std::int64_t shown = is_held || is_let_go ? values[pointed_at] : slider.value;
  const auto above = std::ranges::lower_bound(values, shown);
  const Point knob = place(std::min(above - values.begin(), last));

  painter.fill({track.x, knob.y - 1.5F, track.width, 3}, theme.border, 1.5F);
  painter.fill({track.x, knob.y - 1.5F, knob.x - track.x, 3}, theme.accent, 1.5F);
  for (std::ptrdiff_t i = 0; i <= last; ++i) painter.dot(place(i), values[i] == slider.usual ? 4 : 2.5F, theme.muted);
  painter.dot(knob, 7, theme.accent);
  painter.text_right({number.right(), number.centre().y}, std::to_string(shown),
                     {shown == slider.usual ? theme.text : theme.accent, 12.5F, Face::code});

  const auto next = std::ranges::upper_bound(values, shown);
  const int way = has_keys ? way_of(actions.slide) : 0;
  if (way < 0 && above != values.begin()) return *(above - 1);
  if (way > 0 && next != values.end()) return *next;
  return is_let_go ? shown : slider.value;
}

}  // namespace

void SliderBar::draw(const Painter& painter, Rect& area, float gap, OpenProgram& program) {
  const std::vector<OpenProgram::Slider>& sliders = program.sliders();
  if (sliders.empty()) return;
  Rect bar = area.cut_bottom(slider_height * static_cast<float>(sliders.size()) + 8, gap);
  painter.fill(bar, painter.theme.panel, 8);
  bar = bar.inset(12, 4);
  selected_ = (selected_ + (pressed(actions.next_slider) ? 1 : 0)) % sliders.size();
  for (std::size_t i = 0; i < sliders.size(); ++i) {
    const std::int64_t value = draw_slider(painter, bar.cut_top(slider_height), sliders[i], i == selected_);
    if (value != sliders[i].value) selected_ = i;
    program.slide(sliders[i], value);
  }
}

}  // namespace warpstep::ui
