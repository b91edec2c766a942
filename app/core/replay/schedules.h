// Runs a launch in two orders that CUDA allows, to show what a race does to its results.
#pragma once

#include "core/replay/differences.h"

namespace warpstep::replay {

struct NamedSchedule {
  const char* name;
  const char* meaning;
  simulator::Schedule schedule;
};

/// The first is the simulator's usual one.
std::span<const NamedSchedule> schedules();

struct ScheduledRun {
  std::size_t schedule = 0;
  Images results;
  simulator::End end = simulator::End::finished;
  std::string printed;
};

struct Contrast {
  ScheduledRun usual;
  ScheduledRun other;
  Differences differences;
  std::size_t tried = 0;  ///< Of the other schedules.

  /// The order in which threads print is no result.
  bool differs() const;
};

/// Against the schedule `other`; without one, against the first that changes the results. Before each run it says
/// which schedule is next. Throws Stopped.
Contrast contrast(const Replay& replay, std::optional<std::size_t> other, const std::stop_token& stop,
                  const std::function<void(std::size_t)>& on_schedule = {});

}  // namespace warpstep::replay
