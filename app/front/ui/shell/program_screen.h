// The open program: where its panels are, for a learner or for a projector, and the way into its kernels.
#pragma once

#include "front/ui/buffers/buffers_panel.h"
#include "front/ui/editor/input_hint.h"
#include "front/ui/host/step_panel.h"
#include "front/ui/host/timeline_panel.h"
#include "front/ui/kernel/kernel_screen.h"
#include "front/ui/lesson/exercise_panel.h"
#include "front/ui/lesson/slider_bar.h"
#include "front/ui/lesson/tour.h"
#include "front/ui/saving/record_dialog.h"

namespace warpstep::ui {

class ProgramScreen {
 public:
  ProgramScreen(session::Player& player, session::Comparison& comparison, session::TaskPool& background,
                OpenProgram& desk);

  struct Wish {
    bool goes_on = false;  ///< To what follows this program in its lesson.
    bool goes_back = false;
    std::optional<Status> code_to_look_up;
    std::optional<course::ChosenCase> case_to_step;
  };
  /// `onward` names what follows, if anything does.
  Wish draw(const Painter& painter, Rect area, bool is_presenting, const std::string& onward);
  /// Each cuts its button from the right of the toolbar.
  void draw_kernel_button(const Painter& painter, Rect& area);
  void draw_record_button(const Painter& painter, Rect& area);

  /// Runs on to that launch, and opens it. For 0, it takes the launch that the step is about, or else the next.
  void enter_launch(std::uint32_t number, KernelView view);
  /// Whether it is still on its way there.
  bool is_entering() const { return wanted_launch_.has_value(); }
  bool is_inside() const { return is_inside_; }
  bool is_playing() const { return player_.is_playing() || (is_inside_ && kernel_.is_playing()); }
  /// Whether Escape would do something here.
  bool takes_escape() const {
    return is_inside_ || history_.is_open() || player_.is_busy() || desk_.workbench.is_editing();
  }

  gl::Transfer transfer();
  bool uses_interop() { return transfer() == gl::Transfer::interop && !buffers_.fell_back(); }
  ExercisePanel& exercise() { return exercise_; }
  /// As last drawn.
  TourStops& stops() { return stops_; }

 private:
  enum class Enlarged : std::uint8_t { automatic, source, memory, buffers, output };

  void seek_launch(const RunView& scene);
  void go_to_host_step(std::size_t step);
  void open_view(const std::string& view);
  void draw_inside(const Painter& painter, Rect area, RunView& scene);
  void draw_exercise(const Painter& painter, Rect area, RunView& scene);
  void draw_panels(const Painter& painter, Rect area, RunView& scene);
  void draw_source(const Painter& painter, Rect area, RunView& scene);
  void draw_buffers(const Painter& painter, Rect area, RunView& scene);
  void draw_words(const Painter& painter, Rect area, RunView& scene);
  /// Cuts its row from the bottom of `area`, so that it is in one place at every step.
  void draw_way_on(const Painter& painter, Rect& area, RunView& scene);
  void go_on(RunView& scene);

  // In presenter.cpp.
  /// Comes before the panels, which have other uses for its keys.
  void follow_clicker(RunView& scene);
  void present(const Painter& painter, Rect area, RunView& scene);
  void draw_presenter_bar(const Painter& painter, Rect bar, const RunView& scene, Enlarged shown);
  Enlarged telling_panel(const RunView& scene) const;

  session::Player& player_;
  session::Comparison& comparison_;
  session::TaskPool& background_;
  OpenProgram& desk_;
  Selection selection_;
  RunIndex index_;
  InputHint input_hint_;
  std::pair<int, const Step*> shown_;
  std::optional<gl::Transfer> transfer_;
  bool is_inside_ = false;
  bool is_guided_inside_ = false;  ///< A note led there, and stays in view.
  std::optional<std::uint32_t> wanted_launch_;
  std::size_t history_step_ = 0;            ///< The history closes when the learner moves on from here.
  std::optional<std::size_t> viewed_step_;  ///< The latest whose view was opened.
  bool seeks_fault_ = false;
  Enlarged enlarged_ = Enlarged::automatic;
  std::string onward_;
  Wish wish_;
  bool wants_recording_ = false;
  TourStops stops_;

  /// Shares of the width, and of the height.
  float source_share_ = 0.335F;
  float typing_share_ = 0.46F;
  float words_share_ = 0.235F;
  std::optional<float> buffers_share_;
  float tallest_diagram_ = 0;
  const Step* measured_ = nullptr;  ///< The latest that has counted towards that.
  float status_share_ = 0.25F;
  float editor_share_ = 0.52F;

  LessonNotes guide_;
  SourcePanel source_;
  SliderBar sliders_;
  BuffersPanel buffers_;
  TimelinePanel timeline_{background_};
  HistoryPanel history_{background_};
  KernelScreen kernel_;
  ExercisePanel exercise_;
  RecordDialog record_dialog_;
};

}  // namespace warpstep::ui
