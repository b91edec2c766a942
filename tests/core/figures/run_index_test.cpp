#include "core/figures/run_index.h"

#include <gtest/gtest.h>

namespace warpstep::testing {

TEST(RunIndex, GivesEachLinesCallAndTheOutputAsTheyStoodAtAStep) {
  const auto call = [](int line, CallKind kind, Status status) {
    return Call{.kind = kind, .status = status, .location = {0, line}};
  };
  Steps steps;
  figures::RunIndex index;
  for (const Step& step :
       {Step{.output = "one "}, Step{.calls = {call(5, CallKind::launch, 9), call(5, CallKind::launch, 0)}},
        Step{.calls = {call(6, CallKind::read_error, 9)}, .output = "two"},
        Step{.calls = {call(5, CallKind::launch, 0)}}}) {
    steps.push_back(std::make_shared<const Step>(step));
    index.extend(steps);
  }
  EXPECT_TRUE(index.calls_in(0, 0).empty());
  EXPECT_TRUE(index.calls_in(1, 3).empty());
  EXPECT_EQ(index.calls_in(0, 1).at(5).call->status, 9) << "within a step, a failure stays";
  EXPECT_FALSE(index.calls_in(0, 1).at(5).is_collected);
  EXPECT_TRUE(index.calls_in(0, 2).at(5).is_collected);
  EXPECT_EQ(index.calls_in(0, 2).at(5).step, 1);
  EXPECT_EQ(index.calls_in(0, 3).at(5).call->status, 0);
  EXPECT_EQ(index.output_until(steps, 1, 4), "one ");
  EXPECT_EQ(index.output_until(steps, 3, 5), "…e two");
  EXPECT_EQ(index.output_until(steps, 3, 3), "…two");
}

}  // namespace warpstep::testing
