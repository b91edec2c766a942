// The editor, its buttons, and what is said about the lines in it.
#pragma once

#include "core/session/open_files.h"
#include "front/ui/editor/input_dialog.h"

namespace warpstep::ui {

class EditorPanel {
 public:
  EditorPanel(const RunView& run, OpenFiles& files) : run_(run), files_(files) {}

  /// Edit, Run, Input and Reset, as they apply, cut from the right of a panel's title row.
  void draw_buttons(const Painter& painter, Rect& header);
  /// In place of the source panel, while a file is being edited. It draws its own title row and buttons.
  void draw(const Painter& painter, Rect area);

 private:
  OpenFiles::File& file() const { return *files_.files()[files_.shown()]; }
  TextView& view() { return views_.try_emplace(&file(), TextView::Kind::code).first->second; }
  void draw_footer(const Painter& painter, Rect row);

  const RunView& run_;
  OpenFiles& files_;
  std::map<const OpenFiles::File*, TextView> views_;
  InputDialog input_dialog_;
  bool is_path_copied_ = false;
};

}  // namespace warpstep::ui
