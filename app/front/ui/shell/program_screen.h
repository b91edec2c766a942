// Where the open program's panels are, for a learner or for a projector.
#pragma once

#include "core/session/navigator.h"
#include "front/ui/buffers/buffers_panel.h"
#include "front/ui/buffers/compare_screen.h"
#include "front/ui/editor/editor_panel.h"
#include "front/ui/host/panels.h"
#include "front/ui/host/timeline_panel.h"
#include "front/ui/kernel/kernel_screen.h"
#include "front/ui/lesson/exercise_panel.h"
#include "front/ui/lesson/panels.h"
#include "front/ui/saving/dialogs.h"

namespace warpstep::ui {

class ProgramScreen {
 public:
  ProgramScreen(Navigator& navigator, const std::filesystem::path& shaders)
      : navigator_(navigator),
        buffers_(shaders, run_.pool),
        compare_(run_, in_run_, shaders),
        kernel_(run_, in_run_, debug_, shaders) {}

  /// Returns an error code that the learner wants to look up.
  std::optional<Status> draw(const Painter& painter, Rect area);
  /// Cuts it from the right of the toolbar.
  void draw_kernel_button(const Painter& painter, Rect& area);
  void open_record_dialog(recording::Form form) { record_dialog_.open(form, link_within_run(navigator_)); }

  /// Whether Escape would do something here.
  bool takes_escape() const {
    return in_run_.is_inside() || compare_.is_open() || in_run_.history.is_open() || run_.player.is_busy() ||
           in_run_.debugger.is_searching() || files_.is_editing();
  }
  bool uses_interop() { return transfer() == gl::Transfer::interop && !buffers_.fell_back(); }
  /// As last drawn.
  TourStops& stops() { return stops_; }

 private:
  gl::Transfer transfer();
  void draw_inside(const Painter& painter, Rect area);
  void draw_exercise(const Painter& painter, Rect area);
  void draw_panels(const Painter& painter, Rect area);
  void draw_source(const Painter& painter, Rect area);
  void draw_buffers(const Painter& painter, Rect area);
  void draw_words(const Painter& painter, Rect area);
  /// Cuts its row from the bottom of `area`, so that it is in one place at every step.
  void draw_way_on(const Painter& painter, Rect& area);
  // In presenter.cpp.
  /// Comes before the panels, which have other uses for its keys.
  void follow_clicker();
  void present(const Painter& painter, Rect area);
  void draw_presenter_bar(const Painter& painter, Rect bar);

  Navigator& navigator_;
  RunView& run_ = navigator_.run;
  RunNavigator& in_run_ = navigator_.in_run;
  OpenFiles& files_ = navigator_.program.files;
  std::optional<gl::Transfer> transfer_;
  std::optional<Status> code_to_look_up_;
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
  int measured_run_ = 0;

  StepPanel words_;
  DebugView debug_{run_, in_run_, files_};
  SourcePanel source_{debug_};
  EditorPanel editor_{run_, files_};
  std::size_t selected_slider_ = 0;
  BuffersPanel buffers_;
  CompareScreen compare_;
  TimelinePanel timeline_{run_.pool};
  KernelScreen kernel_;
  ExercisePanel exercise_{navigator_};
  RecordDialog record_dialog_{navigator_.recorder};
};

}  // namespace warpstep::ui
