// The timeline's lanes and the streams view, in the real window.
#include "support/display.h"

namespace warpstep::testing {
namespace {

/// Holds the modifier until `result` is drawn. If it is let go within the key's frame, the window misses it.
void press_with(const DrivenWindow& window, const std::string& modifier, const std::string& keys,
                const std::string& result) {
  window.xdotool({"keydown", modifier});
  window.press(keys);
  window.wait_for(result);
  window.xdotool({"keyup", modifier});
}

}  // namespace

TEST(StreamsWindow, APipelineHasALaneForEachStreamAndUnfoldsIntoAStaircase) {
  const DrivenWindow window({data_path("programs/pipeline.cu"), "--device=sim"});
  window.wait_for("Ready to start");
  window.wait_for("[lane default]");
  window.press("j");
  window.wait_for("Launches, copies, events and waits");
  window.press("j End");
  window.wait_for("The end");
  const Box copy = window.wait_for("[bar to device in streams[1]]");
  EXPECT_GT(window.wait_for("[lane streams[3]]").y, copy.y);
  window.wait_for("[wait for streams[3]]");
  window.point_at(copy);
  window.wait_for("Line 17 copies 1,024 bytes from");

  window.click("Streams");
  window.wait_for("Some of this work may overlap");
  window.wait_for("Widths are not times");
  const Box kernel = window.wait_for("[item square in streams[1]]");
  EXPECT_EQ(window.wait_for("[item to host in streams[0]]").x, kernel.x);
  EXPECT_EQ(window.wait_for("[item to device in streams[2]]").x, kernel.x);
  window.wait_for("[item cudaDeviceSynchronize in Host]");
  window.point_at(kernel);
  window.wait_for("[overlap to host in streams[3]]");
  window.wait_for("3 kernels and 6 copies");
  EXPECT_FALSE(window.find("[overlap to host in streams[1]]"));
  window.xdotool({"click", "1"});
  window.wait_for("[ran 18]");

  // The pointer still rests on the kernel.
  window.press("Tab");
  window.wait_for("Copy to the host");
  window.wait_for("[ran 19]");
  press_with(window, "alt", "s", "[overlap square in streams[1]]");
  window.wait_for("[ran 18]");
  press_with(window, "alt", "a", "Copy to the device");
  window.click("Copies take turns");
  window.wait_for("[copies at once]");
  EXPECT_EQ(window.wait_for("[item to device in streams[3]]").x, window.wait_for("[item to device in streams[0]]").x);
}

TEST(StreamsWindow, EventsHaveArrowsAndAConflictIsMarked) {
  const DrivenWindow window({data_path("programs/stream_order.cu"), "--device=sim", "--step", "end", "--", "conflict"});
  window.wait_for("The end");
  window.wait_for("[event ready in second]");
  window.wait_for("[conflict]");
  window.press("j");
  window.wait_for("[event arrow ready]");
  EXPECT_GT(window.wait_for("[item consume in second]").x, window.wait_for("[item ready in second]").x);
  window.click("[item to host in apart]");
  window.wait_for("Conflict:");
  window.wait_for("[overlap produce in first]");
  window.wait_for("[blamed 135]");
  window.wait_for("from the record");
}

TEST(StreamsWindow, OneStreamShowsItsCopiesAndARefusedLaunch) {
  const DrivenWindow window({"oversized-block", "--device=sim", "--step", "end"});
  window.wait_for("The end");
  window.wait_for("add refused");
  EXPECT_LT(window.wait_for("[bar to device in default]").x, window.wait_for("[bar add in default]").x);
  window.press("j");
  window.wait_for("None of this work can overlap");
  window.click("[item cudaMemcpy in Host]");
  window.wait_for("[ran 28]");
}

TEST(StreamsWindow, ManyStreamsFoldInTheTimelineAndScrollInTheView) {
  const DrivenWindow window({data_path("programs/stream_order.cu"), "--device=sim", "--step", "end", "--", "many"});
  window.wait_for("The end");
  window.wait_for("[lane 8 more]");
  EXPECT_GT(window.wait_for("[timeline]").y, 570);
  window.press("j");
  window.wait_for("[item a in brief #2]");
  EXPECT_FALSE(window.find("[item a in brief #12]"));
  press_with(window, "shift", "Tab Tab", "1,100 kernels");
  window.wait_for("[item a in brief #12]");
}

}  // namespace warpstep::testing
