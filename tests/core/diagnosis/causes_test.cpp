// The same kinds of mistake in other shapes than the cases have.
#include "core/narration/narration.h"
#include "support/programs.h"

namespace warpstep::testing {

TEST(Causes, AreNamedInTheLearnersOwnWords) {
  const std::vector<std::array<std::string, 3>> rows = {
      {"a", "uninitialized-pointer:10", "`Image::load` has a local that is also called `pixels`"},
      {"b", "uninitialized-pointer:25", "`global_table` is null"},
      {"c", "uninitialized-pointer:16", "`to` was never set"},
      {"d", "uninitialized-pointer:14", "`unset` was never set"},
      {"e", "host-reads-device-memory:28", "`device` points to device memory (from `cudaMalloc` on line 22)"},
      {"f", "host-reads-device-memory:29", "`device` points to device memory"},
      {"g", "device-reads-host-memory:14", "`p` points to ordinary host memory"},
      {"h", "device-reads-host-memory:15", "`pair.right` points to `host`, a variable on the host's stack"},
      {"i", "invalid-launch:32", "grid.y = 70,000, but this device allows at most 65,535"},
      {"j", "uninitialized-read:33", "`index` was never given a value"},
      {"k", "invalid-launch:34", "2,000 threads in a block"},
      {"l", "device-reads-host-memory:14", "`host`"},
  };
  for (const auto& [choice, finding, words] : rows) {
    const auto record = run(data_path("programs/mistakes.cu"), {.arguments = {choice}});
    EXPECT_THAT(findings_of(record), ElementsAre(finding)) << choice;
    EXPECT_THAT(record.findings.empty() ? "" : record.findings[0].message, HasSubstr(words)) << choice;
  }
}

TEST(Causes, ComeFirstAmongTheRelatedLines) {
  const Finding shadowed = run(data_path("cases/grid-class/bug.cu")).findings.at(0);
  EXPECT_EQ(shadowed.related.at(0).location.line, 6);
  EXPECT_THAT(shadowed.related.at(1).note, HasSubstr("leaked"));
  const Finding refused = run(data_path("cases/square-sum/bug.cu")).findings.at(0);
  EXPECT_THAT(refused.fix, HasSubstr("32 × 32 blocks of 32 × 32 threads"));
  EXPECT_THAT(refused.related.back().note, HasSubstr("without ever asking"));
  EXPECT_THAT(run(data_path("cases/flood-map/bug.cu")).findings.at(0).message, Not(HasSubstr("does not look")));
}

TEST(Causes, OfARefusedLaunchFollowWhatHappensNext) {
  const Scratch scratch;
  const session::Trace record = run(scratch.write("refused.cu", R"(__global__ void k(int* d) { *d = 1; }
int main() {
  int h, *d;
  void* arguments[] = {&d};
  cudaMalloc(&d, sizeof h);
  k<<<1, 2000>>>(d);
  k<<<1, 1>>>(d);
  cudaMemcpy(&h, d, sizeof h, cudaMemcpyDeviceToHost);
  return cudaLaunchCooperativeKernel((void*)k, 1 << 20, 1, arguments) == cudaSuccess;
})"));
  for (const Related& related : record.findings.at(0).related)
    EXPECT_THAT(related.note, Not(HasSubstr("never touched")));
  EXPECT_THAT(record.findings.at(1).fix, Not(HasSubstr("doctor")));
  EXPECT_TRUE(last_step_on(record, 9).calls.at(0).result_used);
}

TEST(Narration, TellsOfAPointerThatHasNoArrow) {
  const Scratch scratch;
  const auto source = scratch.write("handles.cu", R"(int main() {
  cudaStream_t made;
  cudaStreamCreate(&made);
  cudaStream_t copy = made;
  int* cells;
  cudaMalloc(&cells, 16);
  cudaFree(cells);
  int* stale = cells;
  return cudaStreamDestroy(copy) + (stale == nullptr);
})");
  const session::Trace record = run(source);
  const Program program = compiled(source);
  const auto told_on = [&](int line) {
    const auto step = std::ranges::find(record.steps, &last_step_on(record, line), &std::shared_ptr<const Step>::get);
    return narration::narrate({program.sources, {record.steps.begin(), step + 1}, *record.device}).sentences;
  };
  EXPECT_THAT(told_on(4), ElementsAre("`copy` has a new value."));
  EXPECT_THAT(told_on(8), ElementsAre("`stale` now points to memory that is gone."));
}

}  // namespace warpstep::testing
