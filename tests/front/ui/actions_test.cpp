// The table of actions.
#include <gtest/gtest.h>

#include <set>

#include "front/ui/kit/actions.h"

namespace warpstep::testing {

TEST(Actions, NoKeyHasTwoMeaningsUnderOneHeading) {
  std::set<std::pair<std::string, ImGuiKeyChord>> taken;
  for (const ui::Action& action : ui::actions.all) {
    EXPECT_NE(action.keys[0], 0) << action.meaning;
    for (const auto& keys : {action.keys, action.back}) {
      for (const ImGuiKeyChord key : keys)
        EXPECT_TRUE(key == 0 || taken.emplace(action.heading, key).second) << action.meaning;
    }
  }
}

TEST(Actions, KeysAreNamedAsTheyArePrinted) {
  EXPECT_EQ(key_name(ui::actions.record), "Ctrl Shift S");
  EXPECT_EQ(key_name(ui::actions.finding), "F, Shift F");
  EXPECT_EQ(key_name(ui::actions.warp), "Shift ↑ ↓");
  EXPECT_EQ(key_name(ui::actions.answer), "Shift A to D");
  EXPECT_EQ(with_key("Next", ui::actions.next_compared), "Next (])");
}

}  // namespace warpstep::testing
