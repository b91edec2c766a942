// The searchable reference of CUDA's error codes.
#pragma once

#include "core/course/outline.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

/// Its search field has the keys while it shows, so it handles Esc and F2 itself.
class ReferenceScreen {
 public:
  struct Choice {
    std::optional<course::ProgramIndex> program;  ///< To open.
    bool closes = false;
  };

  ReferenceScreen() { search(); }

  /// Clears the search, and selects that code.
  void show(Status status);
  Choice draw(const Painter& painter, Rect area, const std::vector<course::Lesson>& lessons);

 private:
  void search();
  void draw_field(const Painter& painter, Rect area);
  void draw_list(const Painter& outer, Rect area);
  std::optional<course::ProgramIndex> draw_entry(const Painter& outer, Rect area,
                                                 const std::vector<course::Lesson>& lessons);

  std::string query_;
  bool must_reload_ = false;  ///< An active field keeps its own copy of the text.
  std::vector<Status> found_;
  std::size_t selected_ = 0;
  std::size_t link_ = 0;
  bool has_moved_ = true;  ///< The selection, since the last frame.
  int last_frame_ = -2;
};

}  // namespace warpstep::ui
