// Launches' times on a GPU, and words for them.
#pragma once

#include <map>

#include "core/model/gpu_resources.h"
#include "core/model/step.h"

namespace warpstep::speed {

/// Why a program whose checked run has gone like this so far is not to be run unwatched, as a clause; or empty.
std::string why_untimed(const Steps& steps, DeviceKind device);

/// Seconds, by the number of the checked run's launch. One that the timed run did not make alike has none.
using Times = std::map<std::uint32_t, double>;

/// Completes "There is no time: " for a launch that Times lacks.
constexpr const char* why_unmatched =
    "the timed run made no such launch itself. It may be part of a graph, or depend on input that was typed or piped";

/// "21.8 µs"
std::string format_time(double seconds);
/// "385 GB/s"
std::string format_bandwidth(double bytes_per_second);
/// A sentence. `bytes` are Traffic's bytes read and written.
std::string explain_bandwidth(std::uint64_t bytes, double seconds, const GpuResources& gpu);

}  // namespace warpstep::speed
