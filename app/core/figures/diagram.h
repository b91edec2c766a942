// The memory diagram as data: cards of rows in columns, and arrows between rows. Nothing here draws.
#pragma once

#include <functional>

#include "core/figures/geometry.h"
#include "core/model/finding.h"
#include "core/model/value.h"

namespace warpstep::figures {

struct DiagramRow {
  int depth = 0;
  std::string name;
  std::string type;
  std::string text;  ///< The value, when it is not a pointer.
  Value value;       ///< No region for a row such as "3 more".
  std::optional<Pointer> pointer;
  bool is_unset = false;
  bool is_changed = false;

  /// A word for each state of a pointer that has no arrow, or whose arrow must not be trusted; otherwise empty.
  std::string pointer_label() const;
  /// Whether the code that owns this pointer, a kernel or the host, cannot follow it to its target.
  bool crosses_sides(const Step& step) const;
};

/// A stack frame, the globals, a kernel's parameters, or one allocation.
struct DiagramCard {
  Space space = Space::stack;
  std::string title;
  std::string detail;
  const Region* block = nullptr;  ///< When it is one allocation.
  std::vector<DiagramRow> rows;
  bool is_new = false;
  int column = 0;
  Rect area;

  static constexpr float title_height = 22;
  static constexpr float row_height = 18;
  Life life() const { return block == nullptr ? Life::live : block->life; }
  /// Empty for a live one.
  std::string life_label() const { return life() == Life::freed ? "freed" : life() == Life::leaked ? "leaked" : ""; }
  float height() const { return title_height + row_height * static_cast<float>(rows.size()) + (rows.empty() ? 0 : 4); }
  /// From the card's top to the middle of a row; row -1 is the title.
  static float offset_of(int row) {
    return row < 0 ? title_height / 2 : title_height + 2 + row_height * (static_cast<float>(row) + 0.5F);
  }
};

struct DiagramArrow {
  std::size_t from_card = 0;
  int from_row = 0;
  std::size_t to_card = 0;
  int to_row = -1;
  std::vector<Point> path;  ///< From the row's edge to the tip.
};

struct DiagramColumn {
  Space space = Space::stack;
  float x = 0;
  float width = 0;
};

struct Diagram {
  std::vector<DiagramCard> cards;
  std::vector<DiagramArrow> arrows;
  std::vector<DiagramColumn> columns;
  std::size_t hidden_blocks = 0;
  float width = 0;
  float height = 0;
};

/// Makes the cards and arrows, and puts each card in a column. It points into `step`.
Diagram build_diagram(const Step& step, const Step& before);

/// Places cards and routes arrows. An arrow that passes a column gets a gap in it, so none runs through a card.
void lay_out(Diagram& diagram, const std::function<float(const DiagramCard&)>& width_of);

}  // namespace warpstep::figures
