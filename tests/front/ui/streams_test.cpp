// The timeline's lanes and the streams view, in the real window.
#include "support/display.h"

namespace warpstep::testing {

TEST(StreamsWindow, APipelineHasALaneForEachStreamAndUnfoldsIntoAStaircase) {
  const DrivenWindow window({data_path("programs/pipeline.cu"), "--device=sim"});
  window.wait_for("step", "Ready to start");
  window.wait_for("timeline", "[lane default]");
  window.press("j");
  window.wait_for("streams", "Launches, copies, events and waits");
  window.press("j End");
  window.wait_for("step", "The end");
  const Box copy = window.wait_for("timeline", "[bar to device in streams[1]]");
  EXPECT_GT(window.wait_for("timeline", "[lane streams[3]]").y, copy.y);
  window.wait_for("timeline", "[wait for streams[3]]");
  window.point_at(copy);
  window.wait_for("tooltip", "Line 17 copies 1,024 bytes from");

  window.click("timeline", "Streams");
  window.wait_for("streams", "Some of this work may overlap");
  window.wait_for("streams", "Widths are not times");
  const Box kernel = window.wait_for("streams", "[item square in streams[1]]");
  EXPECT_EQ(window.wait_for("streams", "[item to host in streams[0]]").x, kernel.x);
  EXPECT_EQ(window.wait_for("streams", "[item to device in streams[2]]").x, kernel.x);
  window.wait_for("streams", "[item cudaDeviceSynchronize in Host]");
  window.point_at(kernel);
  window.wait_for("streams", "[overlap to host in streams[3]]");
  window.wait_for("streams", "3 kernels and 6 copies");
  EXPECT_FALSE(window.shows_anywhere("[overlap to host in streams[1]]"));
  window.xdotool({"click", "1"});
  window.wait_for("source", "[ran 18]");

  // The pointer still rests on the kernel.
  window.press("Tab");
  window.wait_for("streams", "Copy to the host");
  window.wait_for("source", "[ran 19]");
  window.press("alt+s");
  window.wait_for("streams", "[overlap square in streams[1]]");
  window.wait_for("source", "[ran 18]");
  window.press("alt+a");
  window.wait_for("streams", "Copy to the device");
  window.click("streams", "Copies take turns");
  window.wait_for("streams", "[copies at once]");
  EXPECT_EQ(window.locate("streams", "[item to device in streams[3]]").x,
            window.locate("streams", "[item to device in streams[0]]").x);
}

TEST(StreamsWindow, EventsHaveArrowsAndAConflictIsMarked) {
  const DrivenWindow window({data_path("programs/stream_order.cu"), "--device=sim", "--step", "end", "--", "conflict"});
  window.wait_for("step", "The end");
  window.wait_for("timeline", "[event ready in second]");
  window.wait_for("timeline", "[conflict]");
  window.press("j");
  window.wait_for("streams", "[event arrow ready]");
  EXPECT_GT(window.wait_for("streams", "[item consume in second]").x,
            window.wait_for("streams", "[item ready in second]").x);
  window.click("streams", "[item to host in apart]");
  window.wait_for("streams", "Conflict:");
  window.wait_for("streams", "[overlap produce in first]");
  window.wait_for("source", "[blamed 135]");
  window.wait_for("timeline", "from the record");
}

TEST(StreamsWindow, OneStreamShowsItsCopiesAndARefusedLaunch) {
  const DrivenWindow window({"oversized-block", "--device=sim", "--step", "end"});
  window.wait_for("step", "The end");
  window.wait_for("timeline", "add refused");
  EXPECT_LT(window.wait_for("timeline", "[bar to device in default]").x,
            window.wait_for("timeline", "[bar add in default]").x);
  window.press("j");
  window.wait_for("streams", "None of this work can overlap");
  window.click("streams", "[item cudaMemcpy in Host]");
  window.wait_for("source", "[ran 28]");
}

TEST(StreamsWindow, ManyStreamsFoldInTheTimelineAndScrollInTheView) {
  const DrivenWindow window({data_path("programs/stream_order.cu"), "--device=sim", "--step", "end", "--", "many"});
  window.wait_for("step", "The end");
  window.wait_for("timeline", "[lane 8 more]");
  EXPECT_GT(window.wait_for("timeline", "[timeline]").y, 570);
  window.press("j");
  window.wait_for("streams", "[item a in brief #2]");
  EXPECT_FALSE(window.shows_anywhere("[item a in brief #12]"));
  window.press("shift+Tab shift+Tab");
  window.wait_for("streams", "1,100 kernels");
  window.wait_for("streams", "[item a in brief #12]");
}

}  // namespace warpstep::testing
