// A small form that pops up over the window. While it is open it has the keys: Up and Down choose a row, Left and Right
// change it, and Esc closes it.
#pragma once

#include <optional>

#include "front/ui/kit/widgets.h"

namespace warpstep::ui {

/// Lives for one frame. Rows are added from the top down, and only if it is open.
class Menu {
 public:
  struct State {
    int row = 0;
    int rows = 1;
    float height = 0;
    std::optional<std::uint64_t> typed;
  };

  static void open(const char* id, State& state);
  /// It stands on `corner`, its bottom right, as far as the window allows.
  Menu(const Painter& outer, const char* id, State& state, Point corner, float width);
  ~Menu();
  Menu(const Menu&) = delete;
  Menu& operator=(const Menu&) = delete;

  bool is_open() const { return painter_.has_value(); }
  /// Closes it in this frame, without the key that did so reaching anything else.
  void close();
  /// Whether Enter was pressed on a row that is not a button.
  bool is_entered() const;

  void add_text(const std::string& prose, const Style& style);
  /// Returns -1 or 1 when the learner asks for the value before or after, and otherwise 0.
  int add_choice(const std::string& label, const std::string& value);
  struct NumberEdit {
    int way = 0;
    std::optional<std::uint64_t> typed;
  };
  NumberEdit add_number(const std::string& label, const std::string& value);
  /// True when it was edited.
  bool add_field(const std::string& label, std::string& text);
  bool add_button(const Button& look);
  /// Selects the last text field so far.
  void leave_buttons() { state_.row = field_row_; }

 private:
  /// Returns the room beside the label.
  Rect add_row(const std::string& label);
  int draw_stepper(Rect area, const std::string& label, const std::string& value);
  bool is_current() const { return rows_ - 1 == state_.row; }

  State& state_;
  std::optional<Painter> painter_;
  Rect rest_;
  int rows_ = 0;
  int field_row_ = 0;
  bool is_on_button_ = false;
};

}  // namespace warpstep::ui
