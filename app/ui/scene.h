// What the panels show in one frame, and what they share.
#pragma once

#include "course/lesson.h"
#include "session/player.h"

namespace warpstep::ui {

/// What the learner has picked out, apart from the step.
struct Selection {
  SourceLocation line;  ///< For "run to this line".
  RegionId buffer = 0;
};

struct Scene {
  session::Player& player;
  Selection& selection;
  const course::Variant* variant = nullptr;  ///< Null for a file of the learner's own.
  bool has_moved = false;                    ///< This is the first frame of this step.

  const session::State& state() const { return player.state(); }
  const session::Record& record() const { return state().record; }
  const Sources& sources() const;
  /// Null before the first step.
  const Step* step() const { return player.step(); }
  /// The step itself, if it is the first.
  const Step& before() const { return *record().steps[player.cursor() == 0 ? 0 : player.cursor() - 1]; }
  /// Up to and including the step.
  std::span<const std::shared_ptr<const Step>> past() const;
  const DeviceInfo& device() const;

  /// Whether a finding belongs to this very step. At the last step, all do.
  bool is_current(const Finding& finding) const;
  /// Whether a current error is about this region.
  bool is_blamed(RegionId id) const;
};

}  // namespace warpstep::ui
