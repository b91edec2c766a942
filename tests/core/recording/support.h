// Looking at all of a recording as the window would, and taking one apart.
#pragma once

#include "core/recording/container.h"
#include "core/recording/recording.h"
#include "support/traces.h"

namespace warpstep::testing {

inline std::filesystem::path sample_recording() { return data_path("formats/recording-1.warpstep"); }

/// All that the panels would say of each step, with a digest of each buffer.
std::string tour_of_steps(const recording::Recording& run);
/// What each view finds inside the first few launches. Throws UserError for a launch that cannot be replayed.
std::string tour_of_launches(const recording::Recording& run, const std::stop_token& stop = {});
/// Whether that tour ends within a second. A damaged kernel may run for ever, and must stop when it is told to.
bool replays(const recording::Recording& run);

std::vector<recording::Entry> unpack(std::string_view file);
/// With a checksum that holds.
std::string pack(const std::vector<recording::Entry>& entries);

}  // namespace warpstep::testing
