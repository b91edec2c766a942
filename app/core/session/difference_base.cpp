#include "core/session/difference_base.h"

#include <fmt/format.h>

#include "core/cells/counterpart.h"

namespace warpstep::session {
namespace {

std::string step_name(const Steps& steps, std::size_t index) {
  const SourceLocation location = steps[index]->location;
  return location.known() ? fmt::format("step {} (line {})", index, location.line) : fmt::format("step {}", index);
}

Base in_other_program(const RunView& run, const Region& buffer) {
  const std::string& name = run.comparison.choices()[*run.comparison.chosen()].label;
  const State& state = *run.comparison.state();
  Base base{.label = "minus " + name, .where = "In " + name};
  const auto without = [&](std::string note) { return Base{nullptr, base.label, base.where, std::move(note)}; };
  if (state.phase == Phase::failed)
    return without(state.problem.empty() ? fmt::format("**{}** does not compile.", name)
                                         : fmt::format("**{}** did not run: {}", name, state.problem));
  if (!state.trace.is_finished())
    return without(fmt::format("{} **{}**…", state.phase == Phase::compiling ? "Compiling" : "Running", name));
  const Counterpart other = in_other_run(run.trace().steps, run.player.cursor(), buffer.id, state.trace.steps);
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

void DifferenceBase::restart() {
  pinned_.reset();
  bases_.clear();
  if (against_ == Against::pinned_step) against_ = Against::last_change;
}

void DifferenceBase::pin(const RunView& run) {
  is_on = true;
  pinned_ = run.player.cursor();
  against_ = Against::pinned_step;
}

void DifferenceBase::choose_program(RunView& run, std::size_t index) {
  run.comparison.choose(index);
  against_ = Against::program;
}

void DifferenceBase::choose_next(RunView& run) {
  against_ = against(run);
  is_on = true;
  const std::size_t next = against_ == Against::program ? run.comparison.chosen().value_or(0) + 1 : 0;
  if (against_ == Against::last_change && pinned_) {
    against_ = Against::pinned_step;
  } else if (next < run.comparison.choices().size()) {
    choose_program(run, next);
  } else {
    against_ = Against::last_change;
  }
}

Base DifferenceBase::in_own_run(const RunView& run, const Region& buffer) const {
  const Steps& steps = run.trace().steps;
  const bool is_pinned = against_ == Against::pinned_step;
  const Counterpart other = is_pinned ? Counterpart{steps[*pinned_]->find(buffer.id), *pinned_}
                                      : before_last_change(steps, run.player.cursor(), buffer.id);
  if (other.region == nullptr && !is_pinned) return {.note = "It has not changed since it was made."};
  const std::string label = fmt::format("minus step {}", other.step);
  if (other.region == nullptr || !other.region->contents)
    return {.label = label, .note = fmt::format("It did not exist at step {}.", other.step)};
  return {other.region->contents, label, fmt::format("At step {}", other.step),
          fmt::format("Compared with itself at {}, {}.", step_name(steps, other.step),
                      is_pinned ? "which is pinned" : "just before it last changed")};
}

const Base& DifferenceBase::base_of(const RunView& run, const Region& buffer) {
  const State* other = run.comparison.state();
  const bool is_program = against_ == Against::program && other != nullptr;
  const Phase phase = !is_program ? Phase::paused : other->trace.is_finished() ? Phase::finished : other->phase;
  const decltype(basis_) basis(run.step(), run.trace().steps.size(), against_, pinned_, run.comparison.chosen(), phase);
  if (std::exchange(basis_, basis) != basis) bases_.clear();
  const auto [entry, is_new] = bases_.try_emplace(buffer.id);
  if (is_new) entry->second = is_program ? in_other_program(run, buffer) : in_own_run(run, buffer);
  return entry->second;
}

}  // namespace warpstep::session
