#include "front/ui/buffers/difference_bar.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/cells/counterpart.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {
namespace {

std::string step_name(const Steps& steps, std::size_t index) {
  const SourceLocation location = steps[index]->location;
  return location.known() ? fmt::format("step {} (line {})", index, location.line) : fmt::format("step {}", index);
}

Base in_other_program(const RunView& scene, const Region& buffer) {
  const std::string& name = scene.comparison.choices()[*scene.comparison.chosen()].label;
  const session::State& state = *scene.comparison.state();
  Base base{.label = "minus " + name, .where = "In " + name};
  const auto without = [&](std::string note) { return Base{nullptr, base.label, base.where, std::move(note)}; };
  if (state.phase == session::Phase::failed)
    return without(state.problem.empty() ? fmt::format("**{}** does not compile.", name)
                                         : fmt::format("**{}** did not run: {}", name, state.problem));
  if (!state.trace.is_finished())
    return without(fmt::format("{} **{}**…", state.phase == session::Phase::compiling ? "Compiling" : "Running", name));
  const Counterpart other = in_other_run(scene.trace().steps, scene.player.cursor(), buffer.id, state.trace.steps);
  if (other.region == nullptr) return without(fmt::format("**{}** has no buffer named `{}`.", name, buffer.name));
  if (const std::string reason = mismatch(buffer, *other.region); !reason.empty())
    return without(fmt::format("In **{}**, {}.", name, reason));
  const bool is_last = other.version == other.versions;
  base.contents = other.region->contents;
  base.label += is_last ? ", final" : fmt::format(", step {}", other.step);
  base.note =
      fmt::format("Compared with `{}` in **{}**, as its {} left it: {}.", other.region->name, name,
                  step_name(state.trace.steps, other.step),
                  is_last ? "its last version" : fmt::format("version {} of {}", other.version, other.versions));
  if (state.trace.steps.back()->kind != StepKind::exit) base.note += " That program did not reach its end.";
  return base;
}

}  // namespace

void DifferenceBar::restart() {
  pinned_.reset();
  bases_.clear();
  if (against_ == Against::pinned_step) against_ = Against::last_change;
}

void DifferenceBar::pin(const RunView& scene) {
  pinned_ = scene.player.cursor();
  against_ = Against::pinned_step;
}

void DifferenceBar::choose_program(RunView& scene, std::size_t index) {
  scene.comparison.choose(index);
  against_ = Against::program;
}

void DifferenceBar::follow_keys(RunView& scene) {
  if (pressed(ImGuiMod_Shift | ImGuiKey_G)) {
    pin(scene);
    is_on_ = true;
  }
  if (!pressed(ImGuiMod_Ctrl | ImGuiKey_G)) return;
  is_on_ = true;
  const std::size_t next = against_ == Against::program ? scene.comparison.chosen().value_or(0) + 1 : 0;
  if (against_ == Against::last_change && pinned_) {
    against_ = Against::pinned_step;
  } else if (next < scene.comparison.choices().size()) {
    choose_program(scene, next);
  } else {
    against_ = Against::last_change;
  }
}

void DifferenceBar::draw(const Painter& painter, Rect area, RunView& scene) {
  session::Comparison& comparison = scene.comparison;
  if (against_ == Against::program && !comparison.chosen()) against_ = Against::last_change;
  area.cut_left(painter.text({area.x, area.centre().y}, "Against", {painter.theme.muted, 12}), 8);
  const std::string next = " **Ctrl G** goes to the next choice.";
  std::vector<Button> choices = {{"Last change", "Each buffer as it was before it last changed." + next, Icon::none,
                                  against_ == Against::last_change}};
  if (pinned_) {
    choices.push_back({fmt::format("Step {}", *pinned_), "Each buffer as it was at the pinned step." + next, Icon::none,
                       against_ == Against::pinned_step});
  }
  const std::size_t first_program = choices.size();
  for (std::size_t i = 0; i < comparison.choices().size(); ++i) {
    choices.push_back({comparison.choices()[i].label, "Run that program, and compare buffers of the same name." + next,
                       Icon::none, against_ == Against::program && comparison.chosen() == i});
  }
  const bool is_running = against_ == Against::program && comparison.is_busy();
  const Button action = is_running ? Button{"Stop it", "End the other program where it is, and compare with that."}
                                   : Button{"Pin this step", "Compare other steps with this one (**Shift G**)"};
  float needed = button_width(painter, action.label) + 4;
  for (const Button& choice : choices) needed += button_width(painter, choice.label) + 4;
  const float squeeze = std::clamp(area.width / needed, 0.1F, 1.0F);
  if (button(painter, area.cut_right(button_width(painter, action.label) * squeeze), action))
    is_running ? comparison.stop() : pin(scene);
  for (std::size_t i = 0; i < choices.size(); ++i) {
    ImGui::PushID(static_cast<int>(i));
    const bool is_clicked =
        button(painter, area.cut_left(button_width(painter, choices[i].label) * squeeze, 4 * squeeze), choices[i]);
    ImGui::PopID();
    if (is_clicked && i >= first_program) choose_program(scene, i - first_program);
    if (is_clicked && i < first_program) against_ = i == 0 ? Against::last_change : Against::pinned_step;
  }
}

Base DifferenceBar::in_own_run(const RunView& scene, const Region& buffer) const {
  const Steps& steps = scene.trace().steps;
  const bool is_pinned = against_ == Against::pinned_step;
  const Counterpart other = is_pinned ? Counterpart{steps[*pinned_]->find(buffer.id), *pinned_}
                                      : before_last_change(steps, scene.player.cursor(), buffer.id);
  if (other.region == nullptr && !is_pinned) return {.note = "It has not changed since it was made."};
  const std::string label = fmt::format("minus step {}", other.step);
  if (other.region == nullptr || !other.region->contents)
    return {.label = label, .note = fmt::format("It did not exist at step {}.", other.step)};
  return {other.region->contents, label, fmt::format("At step {}", other.step),
          fmt::format("Compared with itself at {}, {}.", step_name(steps, other.step),
                      is_pinned ? "which is pinned" : "just before it last changed")};
}

const Base& DifferenceBar::base_of(const RunView& scene, const Region& buffer) {
  const session::State* other = scene.comparison.state();
  const bool is_program = against_ == Against::program && other != nullptr;
  const session::Phase phase = !is_program                  ? session::Phase::paused
                               : other->trace.is_finished() ? session::Phase::finished
                                                            : other->phase;
  const decltype(basis_) basis(scene.step(), scene.trace().steps.size(), against_, pinned_, scene.comparison.chosen(),
                               phase);
  if (std::exchange(basis_, basis) != basis) bases_.clear();
  const auto [entry, is_new] = bases_.try_emplace(buffer.id);
  if (is_new) entry->second = is_program ? in_other_program(scene, buffer) : in_own_run(scene, buffer);
  return entry->second;
}

}  // namespace warpstep::ui
