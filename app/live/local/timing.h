// Measured time: the optimised build is run once more, on the GPU, with each launch between two events.
#pragma once

#include "core/speed/times.h"
#include "live/local/optimised_build.h"

namespace warpstep::local {

struct TimingOptions {
  std::vector<std::string> arguments;
  double timeout = 0;  ///< In seconds; 0 for none.
  std::stop_token stop;
};

/// The program's output is dropped. Its input is Warpstep's own from the start if that is a file, and otherwise empty.
/// Throws UserError, with a clause, when the checked run is unfinished, when `speed::why_untimed` has a reason, and
/// when this run does not end as that one did.
speed::Times time_launches(const Steps& steps, const OptimisedBuild& build, const toolchain::Installation& installation,
                           const TimingOptions& options);

/// Pairs the lines of a timer's log (timer_log.h) with launches: the nth of a kernel and shape with the nth.
speed::Times match_times(std::string_view log, const Steps& steps);

}  // namespace warpstep::local
