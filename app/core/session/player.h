// The learner's place in a run, and the ways to move it. Going back reads the record; going past its end runs on.
#pragma once

#include <chrono>

#include "core/session/backend.h"
#include "core/session/debug/step_log.h"

namespace warpstep::session {

/// For one thread, which never waits in it.
class Player {
 public:
  using Clock = std::chrono::steady_clock;

  /// The pool's `on_change` is called when `update` has something new to take in.
  Player(const Backend& backend, TaskPool& pool) : backend_(backend), pool_(pool) {}

  void open(RunRequest request);
  /// Ends the program, and leaves nothing open.
  void close() { pool_.dispose(std::move(session_)); }
  /// Starts the program afresh, from the file as it is now. A recording is read again.
  void restart() { open(request_); }
  /// Takes in new steps and moves on if playing. Nothing else changes what `state` refers to.
  void update(Clock::time_point now);

  void go_to(Goal goal);
  void forward() { go_to({(goal_ && !goal_->line && goal_->step != SIZE_MAX ? goal_->step : cursor_) + 1}); }
  void back() { go_to({cursor_ == 0 ? 0 : cursor_ - 1}); }
  /// To the line's next step; or to its latest, if the run has ended without it coming again.
  void run_to(SourceLocation line);
  void set_playing(bool playing);
  void stop();
  /// Lets the program run to its end while the learner's place stays. It holds until the next move.
  void run_on();

  bool is_open() const { return session_ != nullptr; }
  /// True from the moment that one is opened. Nothing of it is compiled or run.
  bool is_recording() const { return is_open() && (request_.is_recording() || !backend_.runs_programs()); }
  const RunRequest& request() const { return request_; }
  /// The file that the program has as standard input, or empty.
  std::filesystem::path input() const { return request_.input.empty() ? backend_.standard_input() : request_.input; }
  const Backend& backend() const { return backend_; }
  const State& state() const { return *state_; }
  /// The same, for another thread to hold on to.
  const std::shared_ptr<const State>& shared_state() const { return state_; }
  /// Whether `state` is of what was opened last, which it is after the next `update`.
  bool is_current() const { return state_run_ == runs_; }
  const std::optional<Goal>& goal() const { return goal_; }
  /// Differs for each run.
  int run_number() const { return state_run_; }
  /// Which run was opened last, and how often the player has been sent somewhere in it.
  std::pair<int, int> moves() const { return {runs_, moves_}; }
  /// Of that run.
  const std::shared_ptr<StepLog>& log() const { return log_; }
  std::size_t cursor() const { return cursor_; }
  /// Null before the first step.
  const Step* step() const {
    return cursor_ < state_->trace.steps.size() ? state_->trace.steps[cursor_].get() : nullptr;
  }
  bool is_playing() const { return playing_; }
  /// Whether it is on its way to a goal.
  bool is_busy() const { return goal_ && state_->phase != Phase::failed; }
  bool can_go_forward() const { return step() != nullptr && !step()->is_last() && state_->phase != Phase::failed; }

 private:
  const Backend& backend_;
  TaskPool& pool_;
  RunRequest request_;
  std::shared_ptr<const State> state_ = std::make_shared<const State>();
  std::unique_ptr<Session> session_;
  std::shared_ptr<StepLog> log_;
  int runs_ = 0;
  int moves_ = 0;
  int state_run_ = 0;
  std::size_t cursor_ = 0;
  std::optional<Goal> goal_;
  bool playing_ = false;
  Clock::time_point last_move_;
};

}  // namespace warpstep::session
