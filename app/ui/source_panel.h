// The source, with the line that ran, the line that is next, and each CUDA call's status.
#pragma once

#include <map>

#include "model/tokens.h"
#include "ui/scene.h"
#include "ui/widgets.h"

namespace warpstep::ui {

class SourcePanel {
 public:
  void draw(const Painter& painter, Rect area, Scene& scene);

 private:
  struct Line {
    std::string text;  ///< With tabs expanded.
    std::vector<Token> tokens;
  };
  /// What is said about one line at this step.
  struct Marks {
    const Call* call = nullptr;  ///< Its latest, or its latest failure within one step.
    bool is_collected = false;   ///< For a launch: cudaGetLastError has returned its error.
    std::vector<std::pair<Colour, std::string>> notes;
    Colour blame = 0;
    bool is_related = false;
  };

  void load(const Scene& scene, int file);
  std::map<int, Marks> gather_marks(const Theme& theme, const Scene& scene) const;
  /// Returns the height of the line and its notes.
  float draw_line(const Painter& painter, Rect row, int number, const Marks& marks, Scene& scene,
                  bool is_visible) const;
  bool move_selection(Scene& scene) const;

  std::shared_ptr<const Program> program_;
  int file_ = 0;
  int files_ahead_ = 0;  ///< Of the step's own, while the learner leafs through them.
  std::vector<Line> lines_;
  int frames_to_follow_ = 0;
};

}  // namespace warpstep::ui
