// All that the window knows of a run: its state, and how far it should go. It is live, or read from a recording.
#pragma once

#include <functional>

#include "core/model/breakpoint.h"
#include "core/model/finding.h"
#include "core/model/program.h"
#include "core/model/step.h"
#include "core/recording/recording.h"

namespace warpstep::session {

/// All that is known of a run. A copy is independent of the run, and keeps alive what its steps point to.
struct Trace {
  Steps steps;  ///< As a run goes on, an old step may give way to a copy that keeps less of its large buffers.
  std::vector<Finding> findings;
  std::optional<DeviceInfo> device;  ///< Empty until the program's first CUDA call.
  std::shared_ptr<const TypeStore> types;
  bool is_overtime = false;             ///< It was stopped because its time was up.
  std::string why_registers_unchecked;  ///< A clause, if a launch needed that check and did not get it. Not recorded.
  std::string why_simulated;  ///< Follows "because", unless a GPU or the simulator was used as asked. Not recorded.
  std::optional<EstimatedTimes> times;

  DeviceKind device_kind() const { return device ? device->kind : DeviceKind::simulator; }
  bool is_finished() const { return !steps.empty() && steps.back()->is_last(); }
};

struct RunRequest {
  BuildRequest build;
  Profile profile = Profile::standard;
  std::vector<std::string> arguments;
  std::filesystem::path input;  ///< For standard input. Without one, the program gets the file that Warpstep got.
  bool counts_traffic = false;
  bool runs_backwards = false;
  course::DeviceNeeds needs;
  std::string lesson_run;  ///< Its name, if it is one. A backend that runs nothing finds its recording by that.

  /// Whether it names a recording, which is read, and never compiled or run.
  bool is_recording() const { return build.sources.size() == 1 && recording::is_recording(build.sources[0]); }
};

enum class Phase : std::uint8_t { compiling, running, paused, finished, failed };

/// Immutable; the session replaces it as a whole.
struct State {
  Phase phase = Phase::compiling;
  std::shared_ptr<const Program> program;  ///< While compiling, it has only its sources.
  Trace trace;
  std::string problem;   ///< Why it failed, unless the reason is a compile error.
  std::string progress;  ///< How far a long step is.

  /// The program then has no executable, and the paths of its files are only names: nothing may open or write them.
  bool is_recording = false;
  Profile recorded_profile = Profile::standard;
  /// What a recording has of its lesson, or null: one variant, whose source is the recording; no id and no exercise.
  std::shared_ptr<const course::Lesson> lesson;
};

/// How far to run: until there is a step at or after `step` that may also have run `line`, when that is set.
struct Goal {
  std::size_t step = 0;
  std::optional<SourceLocation> line;
  bool needs_launch = false;  ///< The step must also make a launch.
  /// When set, it must also hold for that step. It is called from the session's thread too.
  std::function<bool(const Steps&, std::size_t)> test;
  std::shared_ptr<StepSupervisor> supervisor;  ///< Of the steps that are made on the way, if it is not null.

  /// The first step that meets it; failing that, the last of a finished run.
  std::optional<std::size_t> find_in(const Trace& trace) const {
    for (std::size_t i = step; i < trace.steps.size(); ++i) {
      const Step& candidate = *trace.steps[i];
      if ((!line || may_run(std::span(trace.steps).first(i + 1), *line)) &&
          (!needs_launch || !candidate.launches.empty()) && (!test || test(trace.steps, i)))
        return i;
    }
    return trace.is_finished() ? std::optional(trace.steps.size() - 1) : std::nullopt;
  }
};

/// For one thread, which never waits in it. Destroying it ends the run, and may take a while.
class Session {
 public:
  virtual ~Session() = default;
  virtual std::shared_ptr<const State> state() = 0;
  /// Replaces the goal. The step in progress is still finished.
  virtual void run_to(Goal goal) = 0;
  /// Ends the program where it is, with a last step that says so; or ends its compiling.
  virtual void stop() = 0;
};

}  // namespace warpstep::session
