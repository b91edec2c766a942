// The frames of the window: all that is open, and Dear ImGui drawing it with OpenGL. Its owner supplies the events.
#pragma once

#include "front/ui/shell/shell.h"

namespace warpstep::ui {

/// Below this size the panels do not fit.
constexpr int least_width = 800;
constexpr int least_height = 500;
/// Dear ImGui needs a few frames after an event for scrolling and tooltips to settle.
constexpr int settling_frames = 3;

/// There may be one at a time, and an OpenGL context must be current while it lives.
class Canvas {
  /// Dear ImGui, its fonts and its renderer.
  class Gui {
   public:
    Gui(const std::filesystem::path& fonts, Look& look);
    ~Gui();
    Gui(const Gui&) = delete;
    Gui& operator=(const Gui&) = delete;

   private:
    std::array<std::string, 3> font_data_;
  };

 public:
  /// `on_change` is called from any thread when another frame is due.
  Canvas(const Backend& backend, const session::Start& start, std::function<void()> on_change);

  /// True when there is something new to show.
  bool update();
  /// Whether an answer has come since the last update.
  bool has_new_answer() const { return answered_ != pool_.answered; }
  /// Whether Dear ImGui has input to work through, for which it needs more frames.
  static bool has_input();
  /// Whether frames are due although nothing happens.
  bool is_moving() const { return navigator_.in_run.is_playing() || navigator_.player.backend().gpu() == nullptr; }

  /// Makes a frame's shapes, at Dear ImGui's display size. `density` is the pixels that a unit needs to be legible.
  void lay_out(float density = 1);
  static void render();

  Navigator& navigator() { return navigator_; }
  std::string title() const;
  void set_light(bool is_light) { look_.theme = is_light ? &light_theme() : &dark_theme(); }
  /// From now on, `log` has the text of the last frame, as Look describes it.
  void keep_log() { look_.log = &log_; }
  const std::string& log() const { return log_; }
  bool wants_quit() const { return wants_quit_; }

 private:
  TaskPool pool_;
  Navigator navigator_;
  Look look_;
  Gui gui_;
  Shell shell_;
  float zoom_ = 1;
  int answered_ = 0;
  bool wants_quit_ = false;
  std::string log_;
};

}  // namespace warpstep::ui
