// How the timer library, in the learner's process, hands its measurements to Warpstep's.
#pragma once

namespace warpstep::speed {

/// Names a file. Each launch that was accepted adds a line to it: the kernel's symbol, the three extents of its grid
/// and of its block, and its time in nanoseconds, with spaces between.
constexpr const char* timer_log_variable = "WARPSTEP_TIMER_LOG";

/// Later launches run untimed.
constexpr int max_timed_launches = 200'000;

}  // namespace warpstep::speed
