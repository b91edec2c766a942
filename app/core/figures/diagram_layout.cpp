// Columns are filled from left to right. Each card, and each gap for a passing arrow, goes as near as it can to the
// height at which its arrows come in, which keeps most arrows level and few of them crossing.
#include <algorithm>
#include <cmath>

#include "core/figures/diagram.h"

namespace warpstep::figures {
namespace {

constexpr float gutter = 30;
constexpr float card_gap = 8;
constexpr float arrow_lane_height = 2;
constexpr float lane_gap = 5;

struct End {
  std::size_t card = 0;
  int row = 0;
};

/// An arrow between two columns, whichever way it points.
struct Span {
  std::size_t arrow = 0;
  End left;
  End right;
  std::vector<float> lanes;  ///< Its height in each column that it passes.
};

/// A card, or a span's gap.
struct Item {
  DiagramCard* card = nullptr;
  Span* span = nullptr;
  float wanted = 0;  ///< Its top.
  float order = 0;

  float height() const { return card != nullptr ? card->height() : arrow_lane_height; }
};

float height_of(const Diagram& diagram, End end) {
  return diagram.cards[end.card].area.y + DiagramCard::offset_of(end.row);
}

float latest_height(const Diagram& diagram, const Span& span) {
  return span.lanes.empty() ? height_of(diagram, span.left) : span.lanes.back();
}

/// Stacks items in order with the least movement: a run that would overlap is centred on where its items want to be.
std::vector<float> stack(const std::vector<Item>& items) {
  struct Run {
    std::size_t count = 0;
    float sum = 0;
    float shift() const { return std::max(0.0F, sum / static_cast<float>(count)); }
  };
  std::vector<float> tops;
  std::vector<Run> runs;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const bool are_cards = i > 0 && items[i].card != nullptr && items[i - 1].card != nullptr;
    tops.push_back(i == 0 ? 0 : tops.back() + items[i - 1].height() + (are_cards ? card_gap : lane_gap));
    runs.push_back({1, items[i].wanted - tops.back()});
    for (; runs.size() > 1 && runs[runs.size() - 2].shift() > runs.back().shift(); runs.pop_back()) {
      runs[runs.size() - 2].count += runs.back().count;
      runs[runs.size() - 2].sum += runs.back().sum;
    }
  }
  std::size_t next = 0;
  for (const Run& run : runs) {
    for (std::size_t n = 0; n < run.count; ++n) tops[next++] += run.shift();
  }
  return tops;
}

void fill_column(Diagram& diagram, int column, std::vector<Span>& spans) {
  constexpr float last = 1e6;
  std::vector<Item> items;
  for (std::size_t i = 0; i < diagram.cards.size(); ++i) {
    if (diagram.cards[i].column != column) continue;
    Item item{&diagram.cards[i]};
    float count = 0;
    for (const Span& span : spans) {
      if (span.right.card != i) continue;
      item.wanted += latest_height(diagram, span) - DiagramCard::offset_of(span.right.row);
      item.order += latest_height(diagram, span);
      ++count;
    }
    item.wanted /= std::max(count, 1.0F);
    item.order = count == 0 ? last : item.order / count;
    items.push_back(item);
  }
  for (Span& span : spans) {
    if (diagram.cards[span.left.card].column >= column || diagram.cards[span.right.card].column <= column) continue;
    items.push_back({nullptr, &span, latest_height(diagram, span), latest_height(diagram, span)});
  }
  std::ranges::stable_sort(items, {}, &Item::order);
  // A card that no arrow reaches goes below the others, and must not pull them up.
  for (std::size_t i = 1; i < items.size(); ++i) {
    if (items[i].order == last) items[i].wanted = items[i - 1].wanted + items[i - 1].height() + card_gap;
  }
  const std::vector<float> tops = stack(items);
  const DiagramColumn& place = diagram.columns[column];
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items[i].card != nullptr) {
      items[i].card->area = {place.x, std::round(tops[i]), place.width, items[i].height()};
    } else {
      items[i].span->lanes.push_back(std::round(tops[i] + arrow_lane_height / 2));
    }
    diagram.height = std::max(diagram.height, tops[i] + items[i].height());
  }
}

/// A cubic from the path's end that leaves and arrives level. `bulge` is how far its two handles reach sideways.
void add_curve(std::vector<Point>& path, Point to, float bulge_out, float bulge_in) {
  constexpr int pieces = 16;
  const Point from = path.back();
  for (int i = 1; i <= pieces; ++i) {
    const float t = static_cast<float>(i) / pieces;
    const float u = 1 - t;
    const float x = u * u * u * from.x + 3 * u * u * t * (from.x + bulge_out) + 3 * u * t * t * (to.x + bulge_in) +
                    t * t * t * to.x;
    path.push_back({x, std::lerp(from.y, to.y, t * t * (3 - 2 * t))});
  }
}

void route(Diagram& diagram, const Span& span) {
  constexpr float tip = 6;
  DiagramArrow& arrow = diagram.arrows[span.arrow];
  const DiagramCard& left = diagram.cards[span.left.card];
  const bool points_left = arrow.to_card == span.left.card;
  std::vector<Point>& path = arrow.path = {{left.area.right(), height_of(diagram, span.left)}};
  if (points_left) path.push_back({path[0].x + tip, path[0].y});
  for (std::size_t i = 0; i < span.lanes.size(); ++i) {
    const DiagramColumn& passed = diagram.columns[left.column + 1 + i];
    add_curve(path, {passed.x, span.lanes[i]}, gutter / 2, -gutter / 2);
    path.push_back({passed.x + passed.width, span.lanes[i]});
  }
  const Point end{diagram.cards[span.right.card].area.x, height_of(diagram, span.right)};
  add_curve(path, {end.x - (points_left ? 0 : tip), end.y}, gutter / 2, -gutter / 2);
  if (points_left) {
    std::ranges::reverse(path);
  } else {
    path.push_back(end);
  }
}

}  // namespace

void lay_out(Diagram& diagram, const std::function<float(const DiagramCard&)>& width_of) {
  for (const DiagramCard& card : diagram.cards) {
    diagram.columns[card.column].width = std::max(diagram.columns[card.column].width, width_of(card));
  }
  for (DiagramColumn& column : diagram.columns) {
    column.x = diagram.width == 0 ? 0 : diagram.width + gutter;
    diagram.width = column.x + column.width;
  }
  std::vector<Span> spans;
  for (std::size_t i = 0; i < diagram.arrows.size(); ++i) {
    const DiagramArrow& arrow = diagram.arrows[i];
    const End from{arrow.from_card, arrow.from_row};
    const End to{arrow.to_card, arrow.to_row};
    const int way = diagram.cards[to.card].column - diagram.cards[from.card].column;
    if (way != 0) spans.push_back({i, way > 0 ? from : to, way > 0 ? to : from});
  }
  for (int column = 0; column < std::ssize(diagram.columns); ++column) fill_column(diagram, column, spans);
  for (const Span& span : spans) route(diagram, span);

  // Within a column an arrow loops out to one side. The first column has its left side free.
  for (DiagramArrow& arrow : diagram.arrows) {
    if (!arrow.path.empty()) continue;
    const DiagramCard& card = diagram.cards[arrow.from_card];
    const float way = card.column == 0 ? -1 : 1;
    const float edge = way < 0 ? card.area.x : card.area.right();
    const float end = height_of(diagram, {arrow.to_card, arrow.to_row});
    arrow.path = {{edge, height_of(diagram, {arrow.from_card, arrow.from_row})}};
    const float reach = std::min(22.0F, 12 + std::abs(end - arrow.path[0].y) / 16);
    add_curve(arrow.path, {edge + 6 * way, end}, reach * way, (reach - 6) * way);
    arrow.path.push_back({edge, end});
    diagram.width = std::max(diagram.width, edge + reach * way);
  }
}

}  // namespace warpstep::figures
