// The speed of one launch: which of its lines is chosen, what it is compared with, and timing both.
#pragma once

#include "core/session/launch_study.h"
#include "core/session/run_view.h"

namespace warpstep::session {

/// A line, and one of its accesses if it has any.
struct SpeedChoice {
  SourceLocation line;
  std::size_t access = 0;

  bool operator==(const SpeedChoice&) const = default;
};

/// The verdict's line; without one, the line that asks most of memory.
SpeedChoice worst_of(const Study<Counted>& counts);

/// All but `open` and `rest` need a launch to be open.
class SpeedStudy {
 public:
  explicit SpeedStudy(RunView& run) : run_(run), own_(run), other_(run) {}

  /// `launch` is one of the open program's.
  void open(std::shared_ptr<const Launch> launch);
  /// Call while it is shown. True when the timing has moved on.
  bool update();
  /// Call while it is not. A large launch would otherwise go on being counted unseen.
  void rest();

  LaunchSpeed own() { return ask(own_, {run_.state(), run_.player.request()}, launch_); }
  /// Empty when it is not comparing, and while there is no launch to compare with.
  std::optional<LaunchSpeed> other();

  /// Empty for the worst line.
  std::optional<SpeedChoice> chosen;
  /// To the next line that has something to show, or the one before.
  void move_choice(int way);

  bool is_comparing() const { return is_comparing_; }
  void toggle_comparison();
  /// Null when the other launch is the open program's own.
  const Comparison::Choice* compared_program() const;
  void next_program();
  /// Those that the other side may show.
  std::vector<std::shared_ptr<const Launch>> other_launches() const;
  void turn_other_launch(int way);
  /// Runs the open program to its end, and then goes back to the step that the learner was at.
  void run_ahead() { wants_end_ = true; }

  bool is_timing() const { return timing_ != Timing::idle; }
  void toggle_timing();

 private:
  struct Side {
    explicit Side(RunView& run) : study(run.player.backend(), run.pool), timer(run.player.backend(), run.pool) {}

    LaunchStudy study;
    TimeStudy timer;
  };

  LaunchSpeed ask(Side& side, const StudiedProgram& program, const std::shared_ptr<const Launch>& launch);
  StudiedProgram other_program() const;
  std::size_t other_index(const std::vector<std::shared_ptr<const Launch>>& launches) const;
  void advance_timing();

  RunView& run_;
  Side own_;
  Side other_;
  std::shared_ptr<const Program> program_;
  std::shared_ptr<const Launch> launch_;
  std::shared_ptr<const Launch> compared_;
  bool is_comparing_ = false;
  bool compares_own_program_ = false;
  enum class Timing : std::uint8_t { idle, waiting, own, other } timing_ = Timing::idle;
  bool wants_end_ = false;
  std::optional<std::size_t> left_step_;
};

}  // namespace warpstep::session
