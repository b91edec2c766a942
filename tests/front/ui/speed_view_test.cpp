// The speed view in the real window.
#include "support/display.h"

namespace warpstep::testing {

TEST(WindowSpeed, ShowsTheWorstLineItsLanesAndAComparison) {
  const DrivenWindow window({data_path("traffic/access_patterns.cu"), "--device=sim", "--inside", "6", "--view",
                             "speed", "--compare", data_path("traffic/kernels.cu")});
  window.wait_for("column_32, launch 6");
  window.wait_for("transpose_tiled<0>, launch 6");
  window.press("bracketleft");
  window.wait_for("transpose_naive, launch 5");
  window.wait_for("Line 10: Stores are not coalesced");
  window.wait_for("7,575");

  window.press("o");
  window.wait_for("broadcast, launch 5");
  window.press("e");
  window.wait_for("column_33, launch 7");
  window.wait_for("16.5× fewer");
  window.wait_for("There is no time: this ran on the simulator");

  window.press("c");
  window.wait_for("Lanes queue for shared memory banks");
  window.wait_for("[speed line 12]");
  window.wait_for("992 conflicts");
  window.wait_for("32 turns");
  window.wait_for("room for 2 blocks");
  EXPECT_FALSE(window.find("Time it"));
  window.press("a");
  window.wait_for("No fewer would do");
  window.press("Up");
  window.wait_for("[speed line 10]");
  window.press("w");
  window.wait_for("[speed line 12]");
}

}  // namespace warpstep::testing
