#include "front/window/stall_watch.h"

#include <gtest/gtest.h>

#include <future>

namespace warpstep::ui {

TEST(StallWatch, ReportsAFrameWhileItIsStillStuck) {
  std::promise<std::thread::id> reported;
  StallWatch watch(std::chrono::milliseconds(1), [&] { reported.set_value(std::this_thread::get_id()); });
  watch.watch([&] { EXPECT_NE(reported.get_future().get(), std::this_thread::get_id()); });
}

TEST(StallWatch, SaysNothingOfFramesThatEndOrOfAnIdleWindow) {
  int reports = 0;
  {
    const StallWatch idle(std::chrono::milliseconds(0), [&] { ++reports; });
    StallWatch busy(std::chrono::hours(1), [&] { ++reports; });
    for (int frame = 0; frame < 1000; ++frame) busy.watch([] { std::this_thread::yield(); });
  }
  EXPECT_EQ(reports, 0);
}

}  // namespace warpstep::ui
