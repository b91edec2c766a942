// Compiles and runs a program on a thread of its own, as far as the window asks, so that the window never waits.
#pragma once

#include <condition_variable>
#include <thread>

#include "live/local/run.h"
#include "live/os/installation.h"

namespace warpstep::course {
struct Lesson;
}  // namespace warpstep::course

namespace warpstep::session {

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

/// How far to run: until there is a step at or after `step` that also covers `line`, when that is set.
struct Goal {
  std::size_t step = 0;
  std::optional<SourceLocation> line;
  bool needs_launch = false;  ///< The step must also make a launch.
  /// When set, it must also hold for that step. It is called from the session's thread too.
  std::function<bool(const Steps&, std::size_t)> test;

  /// The first step that meets it; failing that, the last of a finished run.
  std::optional<std::size_t> find_in(const Trace& trace) const;
};

class Session {
 public:
  /// Runs to the first step; or reads all of them, if the only source is a recording. `on_change` is called from the
  /// session's thread.
  Session(BuildRequest build, toolchain::Installation installation, recorder::RecordOptions options,
          std::function<void()> on_change);
  /// Kills the program and waits for it to be gone.
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  std::shared_ptr<const State> state() const;
  /// Replaces the goal. The step in progress is still finished.
  void run_to(Goal goal);
  /// Ends the program where it is, with a last step that says so; or ends its compiling.
  void stop();

 private:
  void work(const std::stop_token& stop);
  void drive(local::Run& run, const std::shared_ptr<const Program>& program, const std::stop_token& stop);
  void publish(State state);

  BuildRequest build_;
  toolchain::Installation installation_;
  recorder::RecordOptions options_;
  std::function<void()> on_change_;

  mutable std::mutex mutex_;
  std::condition_variable_any goal_changed_;
  Goal goal_;
  std::shared_ptr<const State> state_;
  local::Run* run_ = nullptr;
  std::stop_source compiling_;
  std::jthread thread_;
};

}  // namespace warpstep::session
