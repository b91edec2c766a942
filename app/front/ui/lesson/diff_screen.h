// Two of a lesson's programs side by side, with what changes from one to the other.
#pragma once

#include "core/course/diff.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

class DiffScreen {
 public:
  /// `variant` is the open program. Takes Tab and N, each also with Shift, and Up and Down.
  void draw(const Painter& painter, Rect area, const course::Lesson& lesson, std::size_t variant);

 private:
  void load(const course::Lesson& lesson, std::size_t pair);
  void draw_buttons(const Painter& painter, Rect header, const course::Lesson& lesson);
  void draw_titles(const Painter& painter, Rect area, const course::Lesson& lesson) const;
  void draw_rows(const Painter& outer, Rect area);

  std::pair<std::filesystem::path, std::size_t> opened_;
  int last_frame_ = -2;
  std::vector<course::VariantPair> pairs_;
  std::size_t pair_ = 0;
  std::vector<course::DiffRow> rows_;
  std::string problem_;  ///< Why a file could not be read.
  /// The first row and the last of each run of changed rows.
  std::vector<std::pair<std::size_t, std::size_t>> changes_;
  std::size_t change_ = 0;
  int frames_to_follow_ = 0;
};

}  // namespace warpstep::ui
