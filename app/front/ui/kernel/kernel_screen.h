// The inside of one launch: which launch, and which of its views.
#pragma once

#include <future>
#include <list>

#include "front/ui/kernel/grid_view.h"
#include "front/ui/kernel/kernel_view.h"
#include "front/ui/kernel/races_view.h"
#include "front/ui/kernel/warp_view.h"
#include "front/ui/speed/speed_view.h"

namespace warpstep::ui {

class KernelScreen {
 public:
  KernelScreen(session::TaskPool& background, HistoryPanel& history, const std::filesystem::path& shaders)
      : background_(background), history_(history), shaders_(shaders), speed_(background) {}

  /// The launch that the scene's step is about, or else the latest before it. False when there is none yet.
  bool open_current(const RunView& scene);
  /// False when the record does not have it.
  bool open_number(const RunView& scene, std::uint32_t number);
  /// `jump` has a launch.
  void open_at(const RunView& scene, const Jump& jump);
  void show(KernelView view);
  /// For a frame in which it is not drawn: it stops playing, and stops counting.
  void rest();
  /// Ends all its work.
  void close();

  /// What the learner asked for that only the host can give.
  struct Wish {
    std::optional<std::size_t> host_step;
    std::optional<std::uint32_t> later_launch;
  };

  /// A launch must be open.
  Wish draw(const Painter& painter, Rect area, RunView& scene, gl::Transfer transfer);
  bool is_playing() const { return opened_ && opened_->warp.is_playing(); }

 private:
  struct Opened {
    std::shared_ptr<const Launch> launch;
    std::size_t step = 0;
    std::unique_ptr<session::Inspector> inspector;   ///< Null when it has no capture.
    std::shared_ptr<const replay::Regions> regions;  ///< An export may use their types for as long as `buffers` lives.
    Focus focus;
    GridView grid;
    WarpView warp;
    RacesView races;
    std::optional<BuffersPanel> buffers;
  };

  void open(const RunView& scene, const std::shared_ptr<const Launch>& launch, std::size_t step);
  /// Returns a launch that was asked for, and has not been made yet.
  std::optional<std::uint32_t> draw_header(const Painter& painter, Rect area, const RunView& scene);
  void draw_origin(const Painter& painter, Rect& area, const RunView& scene) const;
  std::optional<Jump> draw_view(const Painter& painter, Rect area, RunView& scene, gl::Transfer transfer);

  session::TaskPool& background_;
  HistoryPanel& history_;
  std::filesystem::path shaders_;
  KernelView view_ = KernelView::grid;
  std::unique_ptr<Opened> opened_;
  std::unique_ptr<Opened> retired_;  ///< Until the frame that shows its textures has been drawn.
  int retired_in_ = 0;
  std::list<std::future<void>> closing_;  ///< A thread that is reading a library's PTX takes a while to stop.
  SpeedView speed_;
};

}  // namespace warpstep::ui
