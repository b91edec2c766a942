// Compiles and runs a program on a thread of its own, as far as the window asks, so that the window never waits.
#pragma once

#include <condition_variable>
#include <thread>

#include "core/session/session.h"
#include "live/local/run.h"
#include "live/os/installation.h"

namespace warpstep::local {

class LiveSession : public session::Session {
 public:
  /// Runs to the first step. `on_change` is called from the session's thread.
  LiveSession(BuildRequest build, toolchain::Installation installation, recorder::RecordOptions options,
              std::function<void()> on_change);
  /// Kills the program and waits for it to be gone.
  ~LiveSession() override;

  std::shared_ptr<const session::State> state() override;
  void run_to(session::Goal goal) override;
  void stop() override;

 private:
  using State = session::State;

  void work(const std::stop_token& stop);
  void drive(Run& run, const std::shared_ptr<const Program>& program, const std::stop_token& stop);
  void publish(State state);

  BuildRequest build_;
  toolchain::Installation installation_;
  recorder::RecordOptions options_;
  std::function<void()> on_change_;

  mutable std::mutex mutex_;
  std::condition_variable_any goal_changed_;
  session::Goal goal_;
  std::shared_ptr<const State> state_ = std::make_shared<const State>();
  Run* run_ = nullptr;
  std::stop_source compiling_;
  std::jthread thread_;
};

}  // namespace warpstep::local
