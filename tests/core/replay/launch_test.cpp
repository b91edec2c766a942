// Questions about a whole launch: its threads' fates, who used a cell, and other schedules.
#include <algorithm>

#include "core/replay/playing.h"
#include "core/replay/schedules.h"
#include "core/replay/survey.h"
#include "core/session/cell_history.h"
#include "support/inside.h"

namespace warpstep::testing {
namespace {

using replay::Fate;
using Kind = session::CellEvent::Kind;

std::vector<Kind> kinds_of(const session::CellStory& story) {
  std::vector<Kind> kinds;
  kinds.reserve(story.events.size());
  for (const session::CellEvent& event : story.events) kinds.push_back(event.kind);
  return kinds;
}

WARPSTEP_ON_EACH_DEVICE(InsideALaunch);

TEST_P(InsideALaunch, TheSurveyShowsWhatAGuardTurnedAway) {
  const InsideRun run(data_path("programs/inside.cu"), {GetParam()});
  const replay::Survey survey = replay::survey(*run.replay_of("branches"), {});
  EXPECT_EQ(survey.fates[149], Fate::wrote);
  EXPECT_EQ(survey.fates[150], Fate::idle);
  EXPECT_EQ(survey.totals[static_cast<std::size_t>(Fate::idle)], 42U);
  const RegionId out = run.region_of("branches", "out").id;
  EXPECT_TRUE(survey.reached.at(out)->written(149 * 4 + 3));
  EXPECT_FALSE(survey.reached.at(out)->written(150 * 4));
  EXPECT_EQ(int_at(survey.results, out, 7), 21 + 100 + 7);
  EXPECT_EQ(survey.gpu_results.size(), GetParam() == local::DeviceRequest::gpu ? 1U : 0U);
  EXPECT_THAT(survey.from_gpu, IsEmpty());
}

TEST_P(InsideALaunch, AThreadAndItsCellsNameEachOther) {
  const InsideRun run(data_path("programs/inside.cu"), {GetParam()});
  for (const char* kernel : {"branches", "reverse", "tickets", "stride"}) {
    const auto replay = run.replay_of(kernel);
    replay::Blocks blocks(replay);
    std::map<Address, replay::UserMap> expected;
    for (std::uint64_t block = 0; block < replay->blocks(); ++block) {
      for (std::uint32_t thread = 0; thread < replay->threads_in_block(); ++thread) {
        for (const auto& [buffer, use] : cells_of(blocks, {block, thread}, {})) {
          for (const AddressRange one : use.reads)
            expected[buffer + one.begin][{block, thread / 32}].readers |= 1U << (thread % 32);
          for (const AddressRange one : use.writes)
            expected[buffer + one.begin][{block, thread / 32}].writers |= 1U << (thread % 32);
        }
      }
    }
    for (const CapturedBuffer& buffer : replay->capture().buffers) {
      for (Address cell = buffer.range.begin; cell < buffer.range.end(); cell += 4)
        ASSERT_TRUE(threads_of(blocks, {{cell, 4}}, {}) == expected[cell])
            << kernel << " " << cell - buffer.range.begin;
    }
    EXPECT_GE(expected.size(), 150U);
  }
}

TEST_P(InsideALaunch, ACellsHistoryLeadsThroughACopyToItsThread) {
  const InsideRun run(data_path("programs/inside.cu"), {GetParam()});
  const Steps& steps = run.record.steps;
  const std::size_t step = run.launch_of("tickets").second;
  const RegionId host = region_named(*steps[step], "host").id;
  session::CellHistory history(run.program);

  const auto stories = history.tell(steps, {host, 100 * 4, 4, step}, {});
  ASSERT_EQ(stories.size(), 2U);
  EXPECT_THAT(kinds_of(stories[0]), ElementsAre(Kind::call, Kind::made));
  EXPECT_EQ(stories[0].events[0].line, run.line("cudaMemcpy(host"));
  ASSERT_THAT(kinds_of(stories[1]), ElementsAre(Kind::thread, Kind::made));
  const replay::Write& write = stories[1].events[0].write;
  EXPECT_EQ(std::pair(write.block, write.thread()), std::pair(std::uint64_t{1}, 4U));
  EXPECT_EQ(write.line, run.line("= mirrored + 0"));
  EXPECT_EQ(write.bits, stories[0].events[0].bits);
  EXPECT_EQ(write.sources.at(run.region_of("reverse", "in").range.begin).reads.at(0).begin, 100U * 4);
  EXPECT_EQ(write.sources.at(run.region_of("reverse", "tile").range.begin).reads.at(0).begin, 91U * 4);

  replay::Blocks blocks(run.replay_of("reverse"));
  const replay::WarpMoment moment =
      find_moment(blocks, {write.block, write.warp, replay::Seek::By::access, write.access}, {});
  EXPECT_EQ(moment.line, write.line);

  EXPECT_THAT(kinds_of(history.tell(steps, {host, 4, 4, step}, {}).at(0)),
              ElementsAre(Kind::host, Kind::call, Kind::made));
  const RegionId first = run.region_of("stride", "data").id;
  EXPECT_THAT(kinds_of(history.tell(steps, {first, 170 * 4, 4, step}, {}).at(0)), ElementsAre(Kind::call, Kind::made));
}

TEST(InsideALaunchAlone, HistoryReachesIntoAFoldedLoopAndCountsAtomics) {
  const InsideRun run(data_path("programs/inside.cu"));
  const Steps& steps = run.record.steps;
  const auto step =
      static_cast<std::size_t>(std::ranges::find(steps, run.line("printf(\"%d"), &Step::location) - steps.begin());
  session::CellHistory history(run.program);
  const auto events = history.tell(steps, {run.region_of("stride", "data").id, 170 * 4, 4, step}, {}).at(0).events;
  ASSERT_GE(events.size(), 3U);
  EXPECT_EQ(events[0].bits, 63U);
  EXPECT_EQ(events[1].bits, 31U);
  // Only what the thread read in that round of its loop.
  ASSERT_EQ(events[0].write.sources.begin()->second.reads.size(), 1U);
  EXPECT_EQ(events[0].write.sources.begin()->second.reads[0].begin, 170U * 4);

  replay::Blocks blocks(run.replay_of("tickets"));
  const replay::Writes writes = writes_to(blocks, {run.region_of("tickets", "counter").range}, 2, {});
  EXPECT_EQ(writes.count, 192U);
  ASSERT_EQ(writes.latest.size(), 2U);
  EXPECT_TRUE(writes.latest[0].is_atomic);
  EXPECT_EQ(writes.latest[0].bits, 192U);
}

TEST_P(InsideALaunch, TwoSchedulesShowARace) {
  const InsideRun run(data_path("programs/inside.cu"), {GetParam()});
  const auto racy = run.replay_of("lose_updates");
  const RegionId total = run.region_of("lose_updates", "total").id;
  const replay::Contrast lost = contrast(*racy, std::nullopt, {});
  ASSERT_TRUE(lost.differs());
  EXPECT_EQ(int_at(lost.usual.results, total, 0), 192 + 8);
  EXPECT_EQ(int_at(lost.other.results, total, 0), 192 + 1);
  EXPECT_EQ(int_at(contrast(*racy, 3, {}).other.results, total, 0), 192 + 256);

  const replay::Contrast shifted = contrast(*run.replay_of("shift_unsynchronised"), std::nullopt, {});
  EXPECT_EQ(replay::cells_in(*shifted.differences.begin()->second, 4), 64U);
  for (const char* kernel : {"branches", "reverse", "stride"}) {
    const replay::Contrast none = contrast(*run.replay_of(kernel), std::nullopt, {});
    EXPECT_FALSE(none.differs()) << kernel;
    EXPECT_EQ(none.tried, replay::schedules().size() - 1);
  }
}

TEST(InsideALaunchOnAGpu, ADifferenceFromTheReplayIsFound) {
  skip_without_gpu();
  if (IsSkipped()) return;
  const InsideRun run(data_path("programs/inside.cu"), {local::DeviceRequest::gpu});
  // No GPU runs these warps one after another.
  EXPECT_EQ(replay::survey(*run.replay_of("lose_updates"), {}).from_gpu.size(), 1U);
}

TEST(InsideALaunchOnAGpu, OneThatIsTooLargeToCheckCanStillBeEntered) {
  skip_without_gpu();
  if (IsSkipped()) return;
  const InsideRun run(data_path("programs/matmul.cu"), {local::DeviceRequest::gpu, {"1024"}});
  const auto replay = run.replay_of("multiply");
  ASSERT_LT(replay->capture().setting.index.blocks, replay->blocks());
  replay::Blocks blocks(replay);
  const replay::WarpMoment end = find_moment(blocks, {.block = replay->blocks() - 1, .number = UINT64_MAX}, {});
  EXPECT_EQ(end.start, replay::Start::guessed);
  const RegionId product = run.region_of("multiply", "c").id;
  const auto& gpu = std::ranges::find(replay->capture().buffers, product, &CapturedBuffer::id)->gpu_after;
  EXPECT_EQ(int_at(end.images, product, 1024 * 1024 - 1), int_at({{product, gpu}}, product, 1024 * 1024 - 1));
  EXPECT_NE(int_at(end.images, product, 1024 * 1024 - 1), 0);
}

TEST(InsideALaunchAlone, ALongLoopKeepsItsFirstLaunchesAndLeavesRoomForLaterKernels) {
  const InsideRun run(data_path("programs/inside_lines.cu"), {.arguments = {"many", "launches"}});
  std::vector<bool> kept;
  for (const auto& step : run.record.steps) {
    for (const auto& launch : step->launches) kept.push_back(launch->capture != nullptr);
  }
  ASSERT_EQ(kept.size(), 402U);
  EXPECT_TRUE(kept[200]);
  EXPECT_FALSE(kept[400]);
  EXPECT_TRUE(kept[401]);
}

TEST(InsideALaunchAlone, PlayingPaintsTheOutputInOrder) {
  const InsideRun run(data_path("programs/inside.cu"));
  const RegionId out = run.region_of("shift_unsynchronised", "out").id;
  const auto replay = run.replay_of("shift_unsynchronised");
  std::vector<int> cell_32;
  const std::atomic<bool> is_paused = false;
  play(*replay, replay::survey(*replay, {}).stores, is_paused, {},
       [&](const replay::Frame& frame) { cell_32.push_back(int_at(frame.images, out, 32)); });
  EXPECT_THAT(cell_32, ElementsAre(32, 32, 1, 1));
}

}  // namespace
}  // namespace warpstep::testing
