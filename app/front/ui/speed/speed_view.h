// Why a launch is slow: its lines' traffic, one request lane by lane, a verdict, and another launch to compare with.
#pragma once

#include "front/ui/speed/speed_summary.h"
#include "front/ui/speed/speed_table.h"
#include "front/ui/state/run_view.h"

namespace warpstep::ui {

/// It takes the keys Up, Down, A, W, C, O, E, [, ] and G, and Shift or Ctrl with the arrows.
class SpeedView {
 public:
  explicit SpeedView(session::TaskPool& background)
      : own_(background, "speed table"), other_(background, "compared table") {}

  /// `launch` is one of the open program's.
  void draw(const Painter& painter, Rect area, RunView& scene, const std::shared_ptr<const Launch>& launch);
  /// For a frame in which it is not drawn. A large launch would otherwise go on being counted unseen.
  void rest() {
    own_.study.rest();
    other_.study.rest();
  }

 private:
  struct Side {
    Side(session::TaskPool& background, const char* id) : study(background), timer(background), table(id) {}

    session::LaunchStudy study;
    session::TimeStudy timer;
    SpeedTable table;
  };

  LaunchSpeed ask(Side& side, const session::StudiedProgram& program, const std::shared_ptr<const Launch>& launch);
  void draw_alone(const Painter& painter, Rect area, const LaunchSpeed& speed);
  void draw_request(const Painter& painter, Rect area, const LaunchSpeed& speed, SpeedChoice chosen);
  void draw_comparison(const Painter& painter, Rect area, RunView& scene, const LaunchSpeed& own);
  /// Draws the buttons that choose a program, and returns it; nothing while it has not compiled.
  std::optional<session::StudiedProgram> choose_program(const Painter& painter, Rect& header, RunView& scene,
                                                        const LaunchSpeed& own);
  std::shared_ptr<const Launch> choose_launch(const Painter& painter, Rect& header,
                                              const session::StudiedProgram& program, const Launch& own);
  void draw_side(const Painter& painter, Rect area, Rect header, Side& side, const LaunchSpeed& speed);
  /// What the learner chose, or else the worst, after the keys of this frame.
  SpeedChoice follow_keys(const session::Study<session::Counted>& counts);
  void toggle_comparison(const Painter& painter, Rect& header);

  Button timing_button(const LaunchSpeed& speed) const;
  void toggle_timing(const LaunchSpeed& speed);
  /// Starts each timed run when its program has finished and the GPU is free. `other` may be null.
  void advance_timing(const LaunchSpeed& own, const LaunchSpeed* other);
  /// Runs the open program to its end while `wants_end_`, and then goes back to the step that the learner was at.
  void run_ahead(session::Player& player);

  Side own_;
  Side other_;
  std::shared_ptr<const Program> program_;
  std::shared_ptr<const Launch> launch_;
  std::optional<SpeedChoice> chosen_;
  bool is_comparing_ = false;
  float totals_height_ = 200;
  bool compares_own_program_ = false;
  std::shared_ptr<const Launch> compared_;
  enum class Timing : std::uint8_t { idle, waiting, own, other } timing_ = Timing::idle;
  bool wants_end_ = false;
  std::optional<std::size_t> left_step_;
};

}  // namespace warpstep::ui
