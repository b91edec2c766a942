#include "core/figures/course_layout.h"

#include <cmath>

namespace warpstep::figures {
namespace {

constexpr float gap = 8;
constexpr float padding = 6;
constexpr float least_column_width = 200;
constexpr float least_lesson_height = 40;
constexpr float most_lesson_height = 52;
constexpr std::size_t lessons_in_column = 9;

std::size_t divided_up(std::size_t count, std::size_t by) { return (count + by - 1) / by; }

}  // namespace

CourseLayout::CourseLayout(const std::vector<course::Chapter>& course, float width, float room) {
  const auto most_columns = static_cast<std::size_t>(std::max(1.0F, (width + gap) / (least_column_width + gap)));
  struct Slot {
    std::size_t band, column, span;
  };
  std::vector<Slot> slots;
  std::vector<std::size_t> depths;  // Of each band of cards, in lessons.
  std::size_t columns = 1;
  for (std::size_t used = 0; const course::Chapter& chapter : course) {
    const std::size_t span = std::min(most_columns, divided_up(chapter.lessons.size(), lessons_in_column));
    if (depths.empty() || used + span > most_columns) {
      depths.push_back(0);
      used = 0;
    }
    slots.push_back({depths.size() - 1, used, span});
    used += span;
    columns = std::max(columns, used);
    depths.back() = std::max(depths.back(), divided_up(chapter.lessons.size(), span));
    order.insert(order.end(), chapter.lessons.begin(), chapter.lessons.end());
  }

  float rows = 0;
  for (const std::size_t depth : depths) rows += static_cast<float>(depth);
  const float spare = room + gap - static_cast<float>(depths.size()) * (heading_height + padding + gap);
  const float lesson_height =
      std::clamp(std::floor(spare / std::max(rows, 1.0F)), least_lesson_height, most_lesson_height);
  std::vector<float> tops = {0};
  for (const std::size_t depth : depths)
    tops.push_back(tops.back() + heading_height + static_cast<float>(depth) * lesson_height + padding + gap);
  height = std::max(0.0F, tops.back() - gap);

  const float stride = (width + gap) / static_cast<float>(columns);
  lessons.resize(order.size());
  for (std::size_t i = 0; i < course.size(); ++i) {
    const auto [band, column, span] = slots[i];
    const Rect card{static_cast<float>(column) * stride, tops[band], static_cast<float>(span) * stride - gap,
                    tops[band + 1] - tops[band] - gap};
    chapters.push_back(card);
    const std::size_t depth = divided_up(course[i].lessons.size(), span);
    for (std::size_t n = 0; n < course[i].lessons.size(); ++n) {
      const std::size_t across = n / depth;
      lessons[course[i].lessons[n]] = {card.x + static_cast<float>(across) * stride + padding,
                                       card.y + heading_height + static_cast<float>(n % depth) * lesson_height,
                                       stride - gap - 2 * padding, lesson_height};
    }
  }
}

std::size_t CourseLayout::neighbour(std::size_t from, int across, int down) const {
  if (down != 0) return order[(std::ranges::find(order, from) - order.begin() + order.size() + down) % order.size()];
  std::size_t best = from;
  float least = INFINITY;
  for (const std::size_t lesson : order) {
    const float ahead = (lessons[lesson].x - lessons[from].x) * static_cast<float>(across);
    // No column is skipped for the sake of a lesson at the same height.
    const float distance = 100 * ahead + std::abs(lessons[lesson].y - lessons[from].y);
    if (ahead < 1 || distance >= least) continue;
    best = lesson;
    least = distance;
  }
  return best;
}

}  // namespace warpstep::figures
