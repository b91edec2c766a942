// The layout and the picture of the map of a launch's threads.
#include <gtest/gtest.h>

#include <set>

#include "core/figures/grid_raster.h"

namespace warpstep::testing {

TEST(GridLayout, GivesEachThreadAPlaceOfItsOwn) {
  for (const LaunchShape shape : {LaunchShape{{37}, {70}}, {{3, 2, 2}, {5, 3, 2}}, {{9}, {4, 4}}, {{1}, {1}}}) {
    const figures::GridLayout layout(shape);
    std::set<std::pair<std::uint64_t, std::uint32_t>> seen;
    for (std::uint64_t y = 0; y < layout.height(); ++y) {
      for (std::uint64_t x = 0; x < layout.width(); ++x) {
        const auto thread = layout.thread_at({x, y});
        if (!thread) continue;
        EXPECT_TRUE(seen.emplace(thread->block, thread->thread).second);
        const figures::GridLayout::Place place = layout.place_of(thread->block, thread->thread);
        EXPECT_EQ(std::pair(place.x, place.y), std::pair(x, y));
      }
    }
    EXPECT_EQ(seen.size(), shape.grid.count() * shape.block.count());
  }
}

TEST(GridRaster, OneStrayThreadInAMillionShows) {
  const figures::GridLayout layout({{32, 32}, {32, 32}});
  for (const std::size_t thread : {0, 123'457, 777'001, (1 << 20) - 1}) {
    replay::Survey survey{.fates = std::vector(1U << 20U, replay::Fate::wrote)};
    survey.fates[thread] = replay::Fate::strayed;
    survey.totals[static_cast<std::size_t>(replay::Fate::wrote)] = survey.fates.size() - 1;
    survey.totals[static_cast<std::size_t>(replay::Fate::strayed)] = 1;
    const auto pixels = rasterise(layout, {300, 300, 0, 0, 300.0 / 1024, &figures::dark_theme(),
                                           std::make_shared<const replay::Survey>(std::move(survey))});
    EXPECT_EQ(std::ranges::count(pixels, figures::dark_theme().error), 1) << thread;
  }
}

}  // namespace warpstep::testing
