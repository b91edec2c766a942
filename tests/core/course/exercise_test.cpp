// The checker, on answers that learners give.
#include "core/course/lesson.h"
#include "live/local/attempt.h"
#include "support/programs.h"

namespace warpstep::testing {
namespace {

const course::Exercise& sample() {
  static const course::Exercise exercise = *course::load_lesson(data_path("formats/lesson-2")).exercise;
  return exercise;
}

course::Verdict judge(const std::string& kernel, const std::string& solve = "") {
  const std::string text =
      "#include <cstdio>\n#include <cstdlib>\n"
      "__global__ void k(const float* in, float* out, int n) {\n  int i = blockIdx.x * blockDim.x + threadIdx.x;\n" +
      kernel + "\n}\nvoid solve(const float* in, float* out, int n) {\n" +
      (solve.empty() ? "k<<<(n + 63) / 64, 64>>>(in, out, n);" : solve) + "\n}\n";
  return local::check_exercise(sample(), text, 7,
                               {.installation = installation(), .timeout = solve.starts_with("for (;;)") ? 0.5 : 60});
}

TEST(Exercise, AnotherRightAnswerPasses) {
  const course::Verdict verdict =
      judge("#define cells 96\nfor (; i < n; i += cells) out[i] = in[i] * 2;", "k<<<3, 32>>>(in, out, n);");
  EXPECT_TRUE(verdict.passed()) << verdict.reason();
  EXPECT_EQ(verdict.cases_passed(), 3);
}

TEST(Exercise, RightNumbersFailWithoutAGuardOrABarrier) {
  const course::Verdict unguarded = judge("out[i] = 2 * in[i];");
  EXPECT_THAT(unguarded.cases.at(2).wrong, IsEmpty());
  EXPECT_EQ(unguarded.cases[2].faults.at(0).kind, "out-of-bounds");
  EXPECT_EQ(unguarded.cases[2].faults[0].line, 5);

  const course::Verdict racing = judge(
      "__shared__ float s[64]; s[threadIdx.x ^ 1] = (i ^ 1) < n ? in[i ^ 1] : 0;"
      "if (i < n) out[i] = 2 * s[threadIdx.x];");
  EXPECT_THAT(racing.cases.at(2).wrong, IsEmpty());
  EXPECT_EQ(racing.cases[2].faults.at(0).kind, "data-race");
}

TEST(Exercise, PrintingTheAnswerOrUsingTheCpuFails) {
  const course::Verdict printed = judge(R"(if (i < n) printf("%g\n", 2 * in[i]);)");
  EXPECT_EQ(printed.cases_passed(), 0);
  EXPECT_THAT(printed.reason(), HasSubstr("`out[0]` was never written, and should be "));

  const course::Verdict on_cpu =
      judge("",
            "float h[300]; cudaMemcpy(h, in, 4 * n, cudaMemcpyDefault); k<<<1, 1>>>(in, out, n);"
            "for (int i = 0; i < n; i++) h[i] *= 2; cudaMemcpy(out, h, 4 * n, cudaMemcpyDefault);");
  EXPECT_EQ(on_cpu.cases_passed(), 3);
  EXPECT_THAT(on_cpu.reason(), HasSubstr("kernels did not work them out"));
}

TEST(Exercise, AFailureNamesItsCells) {
  const course::Verdict verdict = judge("if (i < n && i != 40) out[i] = 2 * in[i] + (i == 200);");
  EXPECT_EQ(verdict.cases_passed(), 2);
  const course::WrongBuffer& out = verdict.cases.at(2).wrong.at(0);
  EXPECT_EQ(out.wrong_count(), 2);
  EXPECT_EQ(out.cells.at(40).state, course::CellState::unwritten);
  EXPECT_EQ(out.cells.at(200).got, out.cells[200].expected + 1);
}

TEST(Exercise, WastefulTrafficAndRelyingOnOrderFail) {
  const course::Verdict strided =
      judge("i = i * 8 % 257; if (i < n) out[i] = 2 * in[i];", "k<<<1, 257>>>(in, out, n);");
  EXPECT_EQ(strided.cases_passed(), 3);
  EXPECT_THAT(strided.reason(), HasSubstr("The aim is at most 48."));

  const course::Verdict ordered =
      judge("__shared__ int next; if (i == 0) next = 0; __syncthreads(); out[atomicAdd(&next, 1)] = 2 * in[i];",
            "k<<<1, n>>>(in, out, n);");
  EXPECT_EQ(ordered.cases_passed(), 2);
  EXPECT_THAT(ordered.cases.at(1).remark, HasSubstr("from last to first"));
}

TEST(Exercise, AHangAndARenamedFunctionAreExplained) {
  const course::Verdict hung = judge("", "for (;;) n = rand();");
  EXPECT_THAT(hung.reason(), HasSubstr("still running after 0.5 s"));
  EXPECT_THAT(hung.cases.at(2).faults.at(0).message, HasSubstr("was not run"));

  const course::Verdict unclosed = judge("if (i < n) { out[i] = 2 * in[i];");
  ASSERT_THAT(unclosed.compile_errors, Not(IsEmpty()));
  for (const course::Remark& error : unclosed.compile_errors) EXPECT_GT(error.line, 0) << error.message;

  const Scratch scratch;
  const auto renamed = command({"check", data_path("formats/lesson-2"), scratch.write("mine.cu", "void other() {}")});
  EXPECT_EQ(renamed.status, 2);
  EXPECT_THAT(renamed.output, HasSubstr("in the checker's `solve(in, out, n);`"));
}

TEST(Parameters, OnlyAWholeLiteralIsRewritten) {
  const std::string text = "// n = 1;\nint on = 2, n = 3 * 4;\nif (n == 5) n = 6, m = 7;\n#define TILE 16  // Cells\n";
  EXPECT_EQ(course::parameter_value(text, "n"), 6);
  EXPECT_EQ(course::parameter_value(text, "ILE"), std::nullopt);
  EXPECT_THAT(course::with_parameter(text, "TILE", 8), HasSubstr("#define TILE 8  // Cells"));
  EXPECT_EQ(course::with_parameter(text, "k", 8), text);
}

}  // namespace
}  // namespace warpstep::testing
