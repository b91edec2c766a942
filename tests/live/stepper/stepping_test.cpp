#include <algorithm>
#include <thread>

#include "core/session/player.h"
#include "live/local/live_backend.h"
#include "support/programs.h"

namespace warpstep::testing {
namespace {

session::Trace misbehave(const char* how, double timeout = 120) {
  return run(data_path("programs/misbehave.cu"), {.arguments = {how}, .timeout = timeout});
}

void settle(session::Player& player) {
  while (player.update(session::Player::Clock::now()), player.is_busy())
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

}  // namespace

TEST(Stepping, GoesIntoTheLearnersFunctionsAndOverTheLibrarys) {
  const auto record = run(data_path("programs/stepping.cu"));
  std::vector<std::string> visited;
  for (const auto& step : record.steps) {
    const std::string place = step->function + ":" + std::to_string(step->location.line);
    // Some compilers put code on a function's first line.
    if (step->location.known() && place != "main:16" && step->location.line < 21) visited.push_back(place);
    if (step->location.line == 21) break;
  }
  EXPECT_THAT(visited, ElementsAre("main:17", "Counter::Counter:8", "Counter::Counter:9", "main:18", "twice:13",
                                   "twice:14", "main:18", "main:19", "main:20"));
  EXPECT_EQ(Value::of(region_named(last_step_on(record, 18), "answer")).integer(), 42);
  EXPECT_THROW(region_named(last_step_on(record, 17), "total"), std::runtime_error);
}

TEST(Stepping, SizesAVariableLengthArrayAndHidesWhatIsNotDeclaredYet) {
  const Scratch scratch;
  const auto record =
      run(scratch.write("sized.cu",
                        "int main(int count, char**) {\n  int n = count + 4;\n  float row[n];\n  float* "
                        "later = nullptr;\n  return later != row ? 0 : 1;\n}\n"));
  EXPECT_EQ(region_named(last_step_on(record, 4), "row").type->name, "float[5]");
  for (const auto& step : record.steps) {
    if (step->location.line == 4) break;
    EXPECT_THROW(region_named(*step, "later"), std::runtime_error);
  }
}

TEST(Stepping, FoldsALongLoopWithoutChangingItsResult) {
  const auto record = run(data_path("programs/stepping.cu"));
  EXPECT_EQ(transcript_of(record), "42 8999997000000\n[exit 7]\n");
  EXPECT_LT(record.steps.size(), 50);
  const Step& fold = last_step_on(record, 22);
  EXPECT_EQ(fold.kind, StepKind::loop);
  EXPECT_EQ(fold.last_line, 23);
  EXPECT_EQ(fold.next.line, 25);
}

TEST(Stepping, TheProgramRunsOnlyAsFarAsItIsAsked) {
  const Scratch scratch;
  const auto source = scratch.write("marks.cu",
                                    "#include <cstdio>\nint main(int, char** argv) {\n  int a = 1;\n  "
                                    "fclose(fopen(argv[1], \"w\"));\n  return a - 1;\n}\n");
  const auto mark = scratch.path() / "mark";
  const local::LiveBackend backend(installation(), local::DeviceChoice(local::DeviceRequest::simulator));
  TaskPool pool;
  session::Player player(backend, pool);
  player.open({{{source}}, Profile::standard, {mark}});
  settle(player);
  player.run_to({0, 3});
  settle(player);
  EXPECT_FALSE(exists(mark));
  player.forward();
  settle(player);
  EXPECT_TRUE(remove(mark));

  const Step* step = player.step();
  player.back();
  settle(player);
  player.forward();
  settle(player);
  EXPECT_EQ(player.step(), step);
  EXPECT_FALSE(exists(mark)) << "going back and on again must read the record";
  player.restart();
  player.go_to({SIZE_MAX});
  settle(player);
  EXPECT_TRUE(exists(mark));
  EXPECT_EQ(player.step()->kind, StepKind::exit);
}

TEST(Stepping, ThreadsForksAndClosedDescriptorsDoNoHarm) {
  EXPECT_EQ(transcript_of(misbehave("thread")), "42\n[exit 0]\n");
  EXPECT_EQ(transcript_of(misbehave("fork")), "42\n[exit 0]\n");
  EXPECT_EQ(transcript_of(misbehave("close")), "21\n[exit 0]\n");
}

TEST(Stepping, AnEndlessLoopOrKernelIsStoppedAtItsLine) {
  for (const auto& [how, line] : {std::pair("loop", 20), std::pair("spin", 21)}) {
    const auto record = misbehave(how, 2);
    EXPECT_EQ(record.steps.back()->kind, StepKind::stopped);
    EXPECT_EQ(record.steps.back()->location.line, line);
  }
}

TEST(Stepping, ALoopOfCudaCallsIsStoppedInTheCall) {
  const auto source = data_path("programs/host_habits.cu");
  // Next to nothing of its time is spent elsewhere, but a stop may fall there.
  const auto is_stopped_in_call = [&] {
    return run(source, {.arguments = {"busy"}, .timeout = 0.5}).steps.back()->location.line ==
           line_marked(source, "busy");
  };
  EXPECT_TRUE(is_stopped_in_call() || is_stopped_in_call() || is_stopped_in_call());
}

TEST(Stepping, ASignalDoesNotRepeatALine) {
  const auto source = data_path("programs/host_habits.cu");
  const int first = line_marked(source, "first");
  std::vector<int> lines;
  for (const auto& step : run(source, {.arguments = {"alarm"}}).steps) {
    if (step->location.line >= first && step->location.line < first + 4) lines.push_back(step->location.line - first);
  }
  EXPECT_THAT(lines, ElementsAre(0, 1, 2, 3));
}

TEST(Stepping, AFunctionsStaticPointerKeepsItsBlock) {
  const auto source = data_path("programs/host_habits.cu");
  const auto record = run(source, {.arguments = {"static"}});
  EXPECT_EQ(region_named(last_step_on(record, line_marked(source, "between")), "kept").life, Life::live);
}

TEST(Stepping, ACrashIsAStepWithItsCause) {
  EXPECT_THAT(misbehave("recurse").findings.at(0).message, HasSubstr("stack overflowed"));
  const auto thrown = misbehave("throw");
  EXPECT_EQ(thrown.steps.back()->crash.value().signal, SIGABRT);
  EXPECT_THAT(findings_of(thrown), ElementsAre("crash:23"));
}

TEST(Stepping, EndlessOutputIsCutShortAndSaysSo) {
  const auto record = misbehave("flood");
  EXPECT_EQ(record.steps.back()->kind, StepKind::exit);
  EXPECT_THAT(output_of(record), ::testing::EndsWith("is not kept.]\n"));
}

TEST(Stepping, LeavesAloneBytesThatOnlyLookLikeACall) {
  const Scratch scratch;
  // The constant's bytes are those of a call to `helper`, and the "return address" is the byte after them.
  const auto source = scratch.write("lookalike.cu", R"(#include <cstdio>
extern "C" int helper() { return 1; }
int main() {
  unsigned long long value;
  asm(".byte 0x48, 0xB8, 0xE8; .long helper - . - 4; .byte 0x11, 0x22, 0x33" : "=a"(value));
  printf("%llx %d\n", value >> 40, helper());
}
)");
  EXPECT_EQ(output_of(run(source)), "332211 1\n");
}

}  // namespace warpstep::testing
