#include "core/replay/schedules.h"

#include <algorithm>
#include <ranges>

namespace warpstep::replay {
namespace {

/// Lanes that run alone take 32 times the instructions, and those that spin take more.
constexpr std::uint64_t budget_factor = 128;
constexpr std::uint64_t least_budget = 1U << 22U;

std::vector<std::string_view> sorted_lines(const std::string& text) {
  std::vector<std::string_view> lines;
  for (const auto line : std::views::split(text, '\n')) lines.emplace_back(line.begin(), line.end());
  std::ranges::sort(lines);
  return lines;
}

}  // namespace

std::span<const NamedSchedule> schedules() {
  static constexpr std::array<NamedSchedule, 5> all = {{
      {"First to last",
       "Blocks run one after another from the first, and each warp runs as far as it can before the next.",
       {}},
      {"Last to first",
       "Blocks run one after another from the last, and so do the warps within each.",
       {.is_reversed = true}},
      {"Taking turns",
       "Eight blocks run side by side, and their warps take turns, an instruction each.",
       {.is_interleaved = true}},
      {"Thread by thread",
       "Each thread runs alone as far as it can, as it may from compute capability 7.0.",
       {.splits_warps = true}},
      {"Threads backwards",
       "Each thread runs alone as far as it can, from the last to the first.",
       {.is_reversed = true, .splits_warps = true}},
  }};
  return all;
}

bool Contrast::differs() const {
  if (other.end == simulator::End::over_budget) return false;
  return !differences.empty() || usual.end != other.end || sorted_lines(usual.printed) != sorted_lines(other.printed);
}

Contrast contrast(const Replay& replay, std::optional<std::size_t> other, const std::stop_token& stop,
                  const std::function<void(std::size_t)>& on_schedule) {
  Memory memory(replay);
  const Memory::Checkpoint start = memory.save();
  std::uint64_t budget = UINT64_MAX;
  const auto run = [&](std::size_t schedule) {
    if (on_schedule) on_schedule(schedule);
    memory.restore(start);
    simulator::Outcome outcome = memory.run({.budget = budget, .schedule = schedules()[schedule].schedule}, stop);
    if (schedule == 0) budget = least_budget + budget_factor * outcome.warp_instructions;
    return ScheduledRun{schedule, memory.images(), outcome.end, std::move(outcome.printed)};
  };
  Contrast first{run(0)};
  std::size_t tried = 0;
  for (std::size_t schedule = other.value_or(1); schedule <= other.value_or(schedules().size() - 1); ++schedule) {
    Contrast next{first.usual, run(schedule), {}, ++tried};
    if (next.other.end != simulator::End::over_budget)
      next.differences = compare(next.usual.results, next.other.results);
    if (next.differs()) return next;
    if (tried == 1) first = std::move(next);
  }
  first.tried = tried;
  return first;
}

}  // namespace warpstep::replay
