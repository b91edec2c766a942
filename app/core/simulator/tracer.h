// Watches a launch an instruction at a time, which is slower than observing it.
#pragma once

#include "core/simulator/kernel.h"

namespace warpstep::simulator {

struct Path;
struct Warp;

class Tracer {
 public:
  virtual ~Tracer() = default;
  /// The lanes of `path` are about to run `op`, or to pass over it if it is guarded. While it runs, a path is not
  /// among its warp's.
  virtual void before(Warp& warp, const Path& path, const Op& op) = 0;
  /// The warp has run, and others may now.
  virtual void after_turn(Warp& /*warp*/) {}
  /// The warp ends the launch early. The outcome says why.
  virtual void on_end(const Warp& /*warp*/) {}
};

}  // namespace warpstep::simulator
