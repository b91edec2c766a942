#include "front/ui/buffers/difference_bar.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace warpstep::ui {

void draw_difference_bar(const Painter& painter, Rect area, RunView& run, DifferenceBase& base) {
  using Against = DifferenceBase::Against;
  Comparison& comparison = run.comparison;
  const Against against = base.against(run);
  area.cut_left(painter.text({area.x, area.centre().y}, "Against", {painter.theme.muted, 12}), 8);
  std::vector<Button> choices = {
      {"Last change", "Each buffer as it was before it last changed", Icon::none, against == Against::last_change}};
  if (base.pinned()) {
    choices.push_back({fmt::format("Step {}", *base.pinned()), "Each buffer as it was at the pinned step", Icon::none,
                       against == Against::pinned_step});
  }
  const std::size_t first_program = choices.size();
  for (std::size_t i = 0; i < comparison.choices().size(); ++i) {
    choices.push_back({comparison.choices()[i].label, "Run that program, and compare buffers of the same name",
                       Icon::none, against == Against::program && comparison.chosen() == i});
  }
  const bool is_running = against == Against::program && comparison.is_busy();
  const Button action = is_running ? Button{"Stop it", "End the other program where it is, and compare with that."}
                                   : look_of(actions.pin);
  float needed = button_width(painter, action.label) + 4;
  for (const Button& choice : choices) needed += button_width(painter, choice.label) + 4;
  const float squeeze = std::clamp(area.width / needed, 0.1F, 1.0F);
  if (button(painter, area.cut_right(button_width(painter, action.label) * squeeze), action))
    is_running ? comparison.stop() : base.pin(run);
  for (std::size_t i = 0; i < choices.size(); ++i) {
    ImGui::PushID(static_cast<int>(i));
    const bool is_clicked =
        button(painter, area.cut_left(button_width(painter, choices[i].label) * squeeze, 4 * squeeze),
               look_of(actions.next_base, choices[i]));
    ImGui::PopID();
    if (is_clicked && i >= first_program) base.choose_program(run, i - first_program);
    if (is_clicked && i < first_program) base.choose(i == 0 ? Against::last_change : Against::pinned_step);
  }
}

}  // namespace warpstep::ui
