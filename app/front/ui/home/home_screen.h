// The course's chapters and lessons, with the learner's progress, and the ways to all else.
#pragma once

#include "core/course/outline.h"
#include "front/ui/home/folders_dialog.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

class HomeScreen {
 public:
  struct Choice {
    enum class Kind : std::uint8_t { none, lesson, folder, open_dialog, scratch, error_codes, tour };

    Kind kind = Kind::none;
    std::size_t lesson = 0;        ///< To open; or, for the tour, one to show it on.
    std::filesystem::path folder;  ///< Of a lesson that is not in the list. It may be gone, or no longer trusted.
    /// Where to continue. Without one, the first program opens at its start. A folder may have lost the program.
    std::optional<course::Bookmark> place;
  };

  /// It resets progress and forgets folders by itself, and looks for what other windows have saved.
  Choice draw(const Painter& painter, Rect area, const std::vector<course::Lesson>& lessons,
              course::Progress& progress);

 private:
  struct Frame;

  void arrive(Frame& frame);
  void draw_heading(Frame& frame, Rect area) const;
  void draw_continue(Frame& frame, Rect area) const;
  /// Returns the height that it took.
  float draw_course(Frame& frame, Rect area);
  void draw_selected(const Frame& frame, Rect area) const;
  void draw_tools(Frame& frame, Rect area);
  void draw_reset(const Frame& frame, Rect area);

  std::size_t selected_ = 0;
  std::size_t focus_ = 0;  ///< What Enter presses: Continue, the selected lesson, and then each tool.
  bool must_reveal_ = false;
  int last_frame_ = -2;
  double refreshed_at_ = 0;
  std::optional<std::size_t> followed_;     ///< The lesson that Continue named in the last frame.
  std::optional<std::size_t> reset_focus_;  ///< Set while it asks.
  FoldersDialog folders_;
};

}  // namespace warpstep::ui
