// What keeps a long run quick and small must not change what its steps show.

#include "live/protocol/masks.h"
#include "support/programs.h"

namespace warpstep::testing {
namespace {

constexpr std::uint64_t cell_count = 1U << 18U;

std::filesystem::path long_runs() { return data_path("programs/long_runs.cu"); }

const Region* target_of(const Step& step, const char* variable) {
  const auto found = std::ranges::find(step.regions, variable, &Region::name);
  return found == step.regions.end() ? nullptr : follow(step, Value::of(*found)).target;
}

const Region& target_after(const session::Trace& record, const std::string& comment, const char* variable) {
  const Region* target = target_of(last_step_on(record, line_marked(long_runs(), comment)), variable);
  if (target == nullptr) throw std::runtime_error(std::string(variable) + " points to nothing");
  return *target;
}

/// Empty when that part was not kept.
std::optional<std::uint64_t> cell_in(const Contents& contents, std::uint64_t index) {
  std::uint32_t cell = 0;
  const std::uint64_t offset = index * sizeof cell;
  if (offset >= contents.device_size) return contents.read_bits(offset, sizeof cell);
  contents.fetch(offset, {reinterpret_cast<std::uint8_t*>(&cell), sizeof cell});
  return cell;
}

void expect_each_write_in_its_step(const session::Trace& record) {
  const auto after = [&](const char* comment, std::uint64_t index) {
    return cell_in(*target_after(record, comment, "cells").contents, index);
  };
  EXPECT_EQ(after("by a line", 100'000), 7);
  EXPECT_EQ(after("by a line", 150'000), 0x01010101);
  EXPECT_EQ(after("by the system", 150'000), 0);
  EXPECT_EQ(after("by a thread", 200'000), 0x02020202);
  EXPECT_EQ(after("by a thread", 100'000), 7);
  EXPECT_EQ(after("again", 100'000), 8);
  EXPECT_EQ(after("at the end", cell_count - 1), 9);
  EXPECT_EQ(after("by a copy", 50'000), 0x03030303);
}

}  // namespace

WARPSTEP_ON_EACH_DEVICE(LongRuns);

TEST_P(LongRuns, OldVersionsGiveWayToNewOnesWithinTheBudget) {
  recorder::RecordOptions options = local::DeviceChoice(GetParam()).record_options(installation(), Profile::standard);
  options.arguments = {"versions"};
  options.device_store = gpu::make_device_store();
  options.limits.per_run = 6 * cell_count * sizeof(int);
  const auto record = local::run_to_end(compiled(long_runs()), options, 120);

  std::map<std::uint64_t, bool> is_whole;
  std::set<const Contents*> seen;
  std::uint64_t bytes = 0;
  for (const auto& step : record.steps) {
    const Region* cells = target_of(*step, "cells");
    if (cells == nullptr || !cells->contents->mask.written(0)) continue;
    const Contents& contents = *cells->contents;
    const std::uint64_t first = cell_in(contents, 0).value();
    const auto far = cell_in(contents, cell_count - 2);
    is_whole[first / cell_count] = far.has_value();
    if (!far) continue;
    EXPECT_EQ(far, first + cell_count - 2);
    EXPECT_FALSE(contents.mask.written((cell_count - 1) * sizeof(int)));
    if (seen.insert(&contents).second) bytes += contents.recorded_size();
  }
  EXPECT_EQ(is_whole.size(), 16U) << "each version keeps its first page";
  EXPECT_TRUE(is_whole[15]);
  EXPECT_GE(seen.size(), 3U);
  EXPECT_LE(bytes, options.limits.per_run);
}

TEST_P(LongRuns, EachWriteToALargeBufferShowsInItsStep) {
  const auto heap = run(long_runs(), {GetParam(), {"heap"}});
  expect_each_write_in_its_step(heap);
  EXPECT_EQ(cell_in(*target_after(heap, "after moving", "cells").contents, 120'000), 5);
  expect_each_write_in_its_step(run(long_runs(), {GetParam(), {"managed"}}));
}

TEST(BusyHeap, BlocksKeepTheirSizesAndLines) {
  const auto record = run(long_runs(), {.arguments = {"busy"}});
  EXPECT_EQ(target_after(record, "freed", "last").range.size, (1 + 99'999 % 700) * sizeof(double));
  const Region& early = target_after(record, "freed", "early");
  EXPECT_EQ(early.life, Life::freed);
  EXPECT_EQ(early.created.line, line_marked(long_runs(), "made early"));
  const Region& again = target_after(record, "made again", "again");
  EXPECT_EQ(again.life, Life::live);
  EXPECT_EQ(again.range.size, 9 * sizeof(short));
  EXPECT_EQ(again.created.line, line_marked(long_runs(), "made again"));
  EXPECT_EQ(target_after(record, "grown", "again").range.size, 9000 * sizeof(short));
  EXPECT_THAT(findings_of(record), IsEmpty());
}

TEST(HotFunction, RunsFreelyAndIsSteppedIntoAtItsNextCall) {
  const auto record = run(long_runs(), {.arguments = {"hot"}});
  EXPECT_EQ(output_of(record), "16777216 1\n");
  EXPECT_LT(record.steps.size(), 1000U);
  const auto call = std::ranges::find(record.steps, line_marked(long_runs(), "called anew"),
                                      [](const auto& step) { return step->location.line; });
  ASSERT_NE(call, record.steps.end());
  EXPECT_EQ(call[1]->function, "halves");
}

}  // namespace warpstep::testing
