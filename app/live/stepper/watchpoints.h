// Notices the main thread reading a byte before it has written it, with the CPU's debug registers.
#pragma once

#include <array>

#include "live/stepper/tracee.h"

namespace warpstep::stepper {

/// The CPU traps on writes, or on reads and writes, so each byte takes two of its four registers. Where a virtual
/// machine has none, nothing is noticed. The thread must be stopped for each call.
class Watchpoints {
 public:
  using Bytes = std::array<Address, 2>;

  explicit Watchpoints(pid_t thread) : thread_(thread) {}

  /// Replaces those that are watched. An address of 0 is none.
  void watch(Bytes addresses);
  /// The index of a byte that the last instruction read and did not write. A byte is let go once it has been touched.
  std::optional<std::size_t> take_read();

 private:
  pid_t thread_;
  Bytes addresses_{};
};

}  // namespace warpstep::stepper
