// Why a launch is slow: its lines' traffic, one request lane by lane, a verdict, and another launch to compare with.
#pragma once

#include "front/ui/speed/speed_summary.h"
#include "front/ui/speed/speed_table.h"

namespace warpstep::ui {

class SpeedView {
 public:
  SpeedView(const RunView& run, SpeedStudy& study) : run_(run), study_(study) {}
  void draw(const Painter& painter, Rect area);

 private:
  void draw_alone(const Painter& painter, Rect area, const LaunchSpeed& speed);
  void draw_request(const Painter& painter, Rect area, const LaunchSpeed& speed, SpeedChoice chosen);
  void draw_comparison(const Painter& painter, Rect area, const LaunchSpeed& own);
  void draw_side(const Painter& painter, Rect area, Rect header, SpeedTable& table, const LaunchSpeed& speed);
  void draw_compare_button(const Painter& painter, Rect& header);
  Button timing_button(const LaunchSpeed& speed) const;

  const RunView& run_;
  SpeedStudy& study_;
  SpeedTable own_{"speed table"};
  SpeedTable other_{"compared table"};
  float totals_height_ = 200;
};

}  // namespace warpstep::ui
