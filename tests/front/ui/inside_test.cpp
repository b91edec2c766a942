// The views of a launch's inside, in the real window; and the map's layout and picture on their own.
#include <algorithm>
#include <set>

#include "core/figures/grid_raster.h"
#include "support/display.h"

namespace warpstep::testing {
namespace {

std::vector<std::string> inside(local::DeviceRequest device, std::vector<std::string> more = {}) {
  more.insert(more.begin(),
              {data_path("programs/inside.cu"), device == local::DeviceRequest::gpu ? "--device=gpu" : "--device=sim"});
  return more;
}

WARPSTEP_ON_EACH_DEVICE(WindowInside);

TEST_P(WindowInside, ThreadsAndCellsLightEachOther) {
  const DrivenWindow window(inside(GetParam()));
  window.wait_for("Ready to start");
  window.click("Into kernel");
  window.wait_for("branches<<<3, 64>>>");
  window.wait_for("touched no global memory");
  window.wait_for("42 not reached");
  if (GetParam() == local::DeviceRequest::gpu) window.wait_for("Simulator's replay of the GPU's launch · same result");

  // The map has six rows of 32 threads.
  window.point_at(window.wait_for("[grid]"), 6.5 / 32, 3.5 / 6);
  window.wait_for("Thread 38 of block 1");
  window.wait_for("out[102]");
  window.wait_for("written: 1");
  window.point_at(window.wait_for("[picture out]"), 10.5 / 32, 0.49);
  window.wait_for("thread 10 of block 1");

  window.press("space");
  window.wait_for("Buffers so far");
  window.wait_for("Block 1, in the simulator's order");
  window.press("End");
  window.wait_for("Buffers after the launch");
  window.press("n");
  window.wait_for("reverse<<<2, 96>>>");
  window.press("Escape");
  window.wait_for("Into kernel");
}

TEST_P(WindowInside, AWarpDivergesAndQueuesAtABarrier) {
  const DrivenWindow window(inside(GetParam(), {"--inside", "2", "--view", "warp"}));
  window.wait_for("Block 0 is about to start");
  window.press("Right Right Right Right");
  window.wait_for("1 of 3 warps is at the barrier");
  window.wait_for("64 unwritten");
  window.press("Right");
  window.wait_for("[warp 1 waits at 35]");
  window.wait_for("32 unwritten");
  window.press("y");
  window.wait_for("mirrored");
  window.press("u");
  window.wait_for("1 wavefront");

  window.press("p");
  window.wait_for("branches<<<");
  window.wait_for("Block 0 is about to start");
  window.press("Right Right Right Right Right Right Right");
  window.wait_for("ran line 21 in 16 of 32 lanes");
  window.wait_for("[active aaaaaaaa]");
  window.wait_for("is_odd");
  window.press("Left");
  window.wait_for("The lanes part here:");
  window.click("Next block");
  window.wait_for("Block 1 of 3");
  window.wait_for("95");
}

TEST_P(WindowInside, ACellsHistoryLeadsToItsMoment) {
  const DrivenWindow window(inside(GetParam(), {"--inside", "2"}));
  window.wait_for("reverse<<<");
  window.press("i");
  window.wait_for("Into kernel");
  window.press("Right Right");
  window.wait_for("[ran 73]");
  window.point_at(window.wait_for("[picture host]"), 4.5 / 32, 0.51);
  window.xdotool({"click", "1"});
  window.wait_for("Who wrote this cell?");
  window.wait_for("It was copied from");
  window.wait_for("tile[91]");
  window.click("Thread 4 of block 1");
  window.wait_for("Warp 0 ran line 38 in all 32 lanes");
  window.wait_for("Block 1 of 2");
}

TEST_P(WindowInside, ARaceHasTwoResultsAndARefusedLaunchItsLimit) {
  const DrivenWindow window(inside(GetParam(), {"--inside", "4", "--view", "races"}));
  window.wait_for("One kernel, one input, two results");
  window.wait_for("200");
  window.wait_for("193");
  window.click("Thread by thread");
  window.wait_for("448");
  window.click("Grid");
  window.wait_for("is in a race.");
  if (GetParam() == local::DeviceRequest::gpu) {
    window.click("Show the GPU's result");
    window.wait_for("Side by side");
  }
  window.press("f");
  window.wait_for("ran line 47");

  window.press("i End");
  window.wait_for("The end");
  window.press("i");
  window.wait_for("No thread ran");
  window.wait_for("asked for 2,048, 2 times the limit");
}

TEST(WindowInsideAlone, EachViewLivesInTheSmallestWindowAtTheLargestZoom) {
  const DrivenWindow window(
      inside(local::DeviceRequest::simulator, {"--inside", "2", "--view", "warp", "--size", "800x500"}));
  window.wait_for("Block 0 is about to start");
  window.press("ctrl+equal ctrl+equal ctrl+equal ctrl+equal ctrl+equal ctrl+equal ctrl+equal ctrl+equal");
  window.press("Tab Tab Tab Tab ctrl+0 F1");
  EXPECT_GT(window.wait_for("Reading the pictures").height, 0);
}

TEST(WindowInsideAlone, AKernelThatNeverEndsCanBeEnteredOnceItIsStopped) {
  const DrivenWindow window({data_path("programs/inside_lines.cu"), "--device=sim", "--step", "end", "--", "spin"});
  window.wait_for("simulated.");

  window.press("Escape");
  window.wait_for("was still running.");
  window.press("i");
  window.wait_for("thread 40 of block 0 is still");
  window.press("f");
  window.wait_for("Warp 1 is still on line 43");
  window.press("Left");
  window.wait_for("Warp 1 ran line 43 in 1 of 32 lanes");
}

TEST(GridLayout, GivesEachThreadAPlaceOfItsOwn) {
  for (const LaunchShape shape : {LaunchShape{{37}, {70}}, {{3, 2, 2}, {5, 3, 2}}, {{9}, {4, 4}}, {{1}, {1}}}) {
    const ui::GridLayout layout(shape);
    std::set<std::pair<std::uint64_t, std::uint32_t>> seen;
    for (std::uint64_t y = 0; y < layout.height(); ++y) {
      for (std::uint64_t x = 0; x < layout.width(); ++x) {
        const auto thread = layout.thread_at({x, y});
        if (!thread) continue;
        EXPECT_TRUE(seen.emplace(thread->block, thread->thread).second);
        const ui::GridLayout::Place place = layout.place_of(thread->block, thread->thread);
        EXPECT_EQ(std::pair(place.x, place.y), std::pair(x, y));
      }
    }
    EXPECT_EQ(seen.size(), shape.grid.count() * shape.block.count());
  }
}

TEST(GridRaster, OneStrayThreadInAMillionShows) {
  const ui::GridLayout layout({{32, 32}, {32, 32}});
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

}  // namespace
}  // namespace warpstep::testing
