// Recording real runs, and opening them: in this process, on the command line, and in the window.
#include <fmt/ranges.h>

#include "core/recording/support.h"
#include "core/session/saved_run.h"
#include "support/display.h"
#include "support/project.h"

namespace warpstep::testing {
namespace {

namespace fs = std::filesystem;

WARPSTEP_ON_EACH_DEVICE(Recordings);

/// Saves a run and opens it, and compares all that can be seen of the two.
recording::Recording expect_round_trip(const fs::path& source, const Setting& setting) {
  SCOPED_TRACE(source.string());
  const Program program = compiled(source);
  const session::Trace record = run(source, setting);
  const recording::Recording live = session::to_recording(program, record);
  const Scratch scratch;
  const fs::path file = scratch.path() / "run.warpstep";
  recording::save(live, file);
  recording::Recording opened = recording::load(file);
  EXPECT_EQ(tour_of_steps(opened), tour_of_steps(live));
  EXPECT_EQ(tour_of_launches(opened), tour_of_launches(live));
  EXPECT_TRUE(recording::encode(opened) == read_file(file));

  // DWARF spells a folder as numbers.
  const std::string& folder = program.sources.compile_directory;
  const std::string spelt = fmt::format("{}", fmt::join(Bytes(folder.begin(), folder.begin() + 16), ","));
  for (const recording::Entry& entry : unpack(read_file(file))) {
    const std::string_view text(reinterpret_cast<const char*>(entry.payload.data()), entry.payload.size());
    for (const std::string& secret : {folder, spelt, source.parent_path().string()})
      EXPECT_EQ(text.find(secret), std::string::npos) << secret << " in " << static_cast<char>(entry.table);
  }
  return opened;
}

TEST_P(Recordings, ARunIsTheSameWhenItIsOpened) {
  for (const char* source : {"programs/inside.cu", "programs/pointers.cu", "cases/board-struct/bug.cu"})
    expect_round_trip(data_path(source), {GetParam()});
  expect_round_trip(data_path("programs/pipeline.cu"), {GetParam(), {"forget"}});
  expect_round_trip(data_path("scenarios/unwritten.cu"), {GetParam(), {"last_result_missing"}});
}

TEST_P(Recordings, ALargeBufferIsSavedWhole) {
  // On a GPU, the run holds all but its first page there alone.
  const recording::Recording opened = expect_round_trip(data_path("programs/buffers.cu"), {GetParam()});
  const auto has_printed = [](const auto& step) { return !step->output.empty(); };
  const Step& step = **std::ranges::find_if(opened.steps, has_printed);
  const Contents& wave = *follow(step, Value::of(region_named(step, "wave"))).target->contents;
  EXPECT_EQ(wave.host_size(), 20000 * sizeof(float));
  EXPECT_EQ(wave.read_bits(12345 * sizeof(float), sizeof(float)), std::bit_cast<std::uint32_t>(4.0F));
}

TEST(RecordCommand, TheRunIsAsItWouldBeAndItsRecordingPrintsTheSame) {
  const Project project;
  project.write("twice.h", "__global__ void twice(int* n) { n[threadIdx.x] *= 2; }\n");
  project.write("main.cu", R"(#include <cstdio>
#include "twice.h"
int main() {
  int n = 0, *copy;
  if (scanf("%d", &n) != 1) return 9;
  cudaMalloc(&copy, sizeof n);
  cudaMemcpy(copy, &n, sizeof n, cudaMemcpyHostToDevice);
  twice<<<1, 2>>>(copy);
  cudaMemcpy(&n, copy, sizeof n, cudaMemcpyDeviceToHost);
  fprintf(stderr, "careful\n");
  for (int i = 0; i < 20000; i++) printf("%d \xff\n", n);
  return *copy;
})");
  const auto streams_of = [&](const std::string& arguments, const char* nvcc = nullptr) {
    toolchain::ToolOptions options = project.options();
    if (nvcc != nullptr) options.environment["WARPSTEP_NVCC"] = nvcc;
    const std::string line = "echo 21 | \"$0\" run --device sim --json report " + arguments + " >out 2>err";
    const int status =
        toolchain::run_tool({"/bin/sh", "-c", line, installation().prefix / "bin/warpstep"}, options).status;
    return std::vector{std::to_string(status), read_file(project.path() / "err"), read_file(project.path() / "report"),
                       std::to_string(std::hash<std::string>()(read_file(project.path() / "out")))};
  };
  const std::vector<std::string> plain = streams_of("main.cu");
  EXPECT_EQ(plain[0], "1");
  EXPECT_THAT(plain[1], ::testing::StartsWith("careful\n"));
  EXPECT_THAT(plain[1], HasSubstr("twice.h:1: error"));
  EXPECT_THAT(read_file(project.path() / "out"), ::testing::StartsWith("42 \xff\n"));
  EXPECT_EQ(streams_of("main.cu --record run.warpstep"), plain);
  fs::remove(project.path() / "main.cu");
  fs::remove(project.path() / "twice.h");
  EXPECT_EQ(streams_of("run.warpstep", "/no/nvcc"), plain);
  EXPECT_THAT(project.run({"run.warpstep", "--traffic"}), EndsWithStatus(2, "was recorded without --traffic"));
}

TEST(RecordCommand, AKernelThatNeverEndsIsRecordedAsFarAsItCame) {
  const Project project;
  EXPECT_THAT(
      project.run({data_path("programs/misbehave.cu"), "--timeout", "2", "--record", "a.warpstep", "--", "spin"}),
      EndsWithStatus(3, "time limit"));
  EXPECT_THAT(project.run({"a.warpstep"}), EndsWithStatus(3, "time limit"));
  EXPECT_THAT(tour_of_launches(recording::load(project.path() / "a.warpstep")), HasSubstr("spin"));
}

TEST(RecordCommand, ALessonsProgramKeepsItsNotes) {
  const Project project;
  const course::Lesson lesson = course::load_lesson(data_path("formats/lesson-1"));
  project.run({data_path("formats/lesson-1"), "--record", "a.warpstep"});
  const fs::path file = project.path() / "a.warpstep";
  const session::State state = session::to_state(recording::load(file), file);
  ASSERT_NE(state.lesson, nullptr);
  EXPECT_EQ(state.lesson->title, lesson.title);
  EXPECT_EQ(state.lesson->variants[0].notes.back().text, lesson.variants[0].notes.back().text);
  EXPECT_EQ(state.lesson->variants[0].source, file);
  EXPECT_THAT(project.run({sample_recording(), "--traffic"}), EndsWithStatus(1, "traffic of `reverse`"));
}

TEST(RecordCommand, MisuseIsRefusedAndHarmsNothing) {
  const Project project;
  const fs::path source = project.write("main.cu", "int main() {}");
  const fs::path foreign = project.write("foreign.warpstep", "int main() {}");
  fs::create_symlink(source, project.path() / "link.warpstep");
  EXPECT_THAT(project.run({"main.cu", "--record", "main.cu"}), EndsWithStatus(2, "name ends in .warpstep"));
  EXPECT_THAT(project.run({"main.cu", "--record", "link.warpstep"}), EndsWithStatus(2, "is a link to"));
  EXPECT_THAT(project.run({"main.cu", "--record", "no/a.warpstep"}), EndsWithStatus(2, "there is no folder"));
  EXPECT_THAT(project.run({"main.cu", "--json", "foreign.warpstep"}), EndsWithStatus(2, "overwrite a recording"));
  EXPECT_THAT(project.run({"foreign.warpstep"}), EndsWithStatus(2, "foreign.warpstep is not a Warpstep recording"));
  EXPECT_THAT(command({foreign}), EndsWithStatus(2, "foreign.warpstep is not a Warpstep recording"));
  EXPECT_THAT(project.run({"absent.warpstep"}), EndsWithStatus(2, "absent.warpstep cannot be read: No such file"));
  EXPECT_THAT(project.run({"main.cu", "foreign.warpstep"}), EndsWithStatus(2, "cannot go with other files"));
  EXPECT_THAT(project.run({sample_recording(), "--record", "b.warpstep"}), EndsWithStatus(2, "a recording already"));
  EXPECT_EQ(read_file(source), "int main() {}");
  EXPECT_EQ(read_file(foreign), "int main() {}");
}

TEST_P(Recordings, TheWindowSavesOneAndOpensItWithoutNvcc) {
  const Project project(GetParam());
  const fs::path file = project.write("class.warpstep", "an older one");
  {
    const DrivenWindow window({data_path("programs/inside.cu"), project.device_flag()});
    window.wait_for("step", "Ready to start");
    window.press("ctrl+shift+s");
    window.wait_for("dialog", "[typing inside.warpstep]");
    window.press("ctrl+a");
    window.xdotool({"type", (project.path() / "class").string()});
    window.wait_for("dialog", "[typing " + (project.path() / "class").string() + "]");
    window.press("Return");
    window.wait_for("dialog", "Replace it");
    window.locate("dialog", "[typing ");
    window.press("Down");
    window.wait_for("dialog", "[field ");
    window.press("Return");
    window.wait_for("dialog", "Saved");
    window.wait_for("timeline", "Step 0 of");
  }
  const DrivenWindow window({file}, {{"WARPSTEP_NVCC", "/no/nvcc"}, {"CUDA_VISIBLE_DEVICES", ""}});
  window.wait_for("timeline", "Step 0 of");
  window.click("toolbar", "Into kernel");
  window.wait_for("kernel", "branches<<<3, 64>>>");
  window.wait_for("buffers", "42 not reached");
  window.click("kernel", "Speed");
  window.wait_for("verdict", "never compiled");
  window.press("r");
  window.wait_for("step", "Ready to start");
}

}  // namespace
}  // namespace warpstep::testing
