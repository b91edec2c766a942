// The runtime's line to the stepper. It is usable before any constructor has run, as malloc needs it to be.
#pragma once

#include <cstdint>

#include <functional>
#include <thread>

#include "live/protocol/protocol.h"

#define WARPSTEP_EXPORT __attribute__((visibility("default")))

namespace warpstep::runtime {

/// False before the library has started, and in a forked child, which nobody traces.
bool is_watched();
void set_watched(bool watched);

/// Stops this thread until the stepper has handled the event. Returns its answer, or 0 when unwatched.
std::uint64_t send(protocol::Event event);

/// Ends the program with a report of what the simulator cannot do.
[[noreturn]] void stop_unsupported(protocol::Unsupported unsupported);

// The default TLS model may call malloc on first use.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local int inside_depth = 0;

/// While one lives, this thread is doing Warpstep's work or CUDA's: its allocations and CUDA calls are not the
/// learner's.
class LaunchView {
 public:
  LaunchView();
  ~LaunchView();
  LaunchView(const LaunchView&) = delete;
  LaunchView& operator=(const LaunchView&) = delete;

  static bool any() { return inside_depth > 0; }
};

/// A thread that is always inside, and that takes none of the program's signals.
std::jthread start_own_thread(std::function<void()> work);

}  // namespace warpstep::runtime
