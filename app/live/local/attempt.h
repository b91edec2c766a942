// Compiles an exercise's trial, and runs its cases.
#pragma once

#include <stop_token>

#include "core/course/verdict.h"
#include "live/local/device_choice.h"

namespace warpstep::local {

struct AttemptOptions {
  toolchain::Installation installation;
  DeviceChoice device{DeviceRequest::simulator};
  double timeout = 20;  ///< For each case, in seconds.
  std::stop_token stop;
};

/// These throw UserError for what is not the program's fault, such as a missing nvcc.
course::Attempt attempt(const course::Trial& trial, const AttemptOptions& bench);
/// Also throws when the solution does not pass.
course::Attempt run_solution(const course::Exercise& exercise, std::uint32_t seed, const AttemptOptions& bench);
course::Verdict check_exercise(const course::Exercise& exercise, std::string_view text, std::uint32_t seed,
                               const AttemptOptions& bench);

}  // namespace warpstep::local
