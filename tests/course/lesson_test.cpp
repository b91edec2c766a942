#include "course/lesson.h"

#include "support/programs.h"

namespace warpstep::testing {
namespace {

/// Checks the sample lesson with one piece of its text replaced.
toolchain::ToolResult check_edited(const std::string& from, const std::string& to) {
  const Scratch scratch;
  std::string text = read_file(data_path("formats/lesson-1/lesson.toml"));
  scratch.write("lesson.toml", text.replace(text.find(from), from.size(), to));
  scratch.write("leaky.cu", read_file(data_path("formats/lesson-1/leaky.cu")));
  return command({"lessons", "--check", scratch.path()});
}

}  // namespace

WARPSTEP_ON_EACH_DEVICE(Lessons);

TEST_P(Lessons, AllDoWhatTheySay) {
  const auto result =
      command({"lessons", "--check", "--device", GetParam() == session::DeviceRequest::gpu ? "gpu" : "sim"});
  EXPECT_EQ(result.status, 0) << result.output;
  EXPECT_THAT(result.output, HasSubstr("nested-managed     ok"));
}

TEST(LessonFormat, Version1OpensWhole) {
  const course::Lesson lesson = course::load_lesson(data_path("formats/lesson-1"));
  EXPECT_EQ(lesson.id, "lesson-1");
  EXPECT_EQ(lesson.order, 7);
  const course::Variant& variant = lesson.variants.at(0);
  EXPECT_EQ(variant.profile, Profile::windows);
  EXPECT_THAT(variant.findings, ElementsAre("leak"));
  EXPECT_EQ(variant.notes.at(1).visit, 2);
  EXPECT_EQ(variant.notes.at(1).text, "The **second** `cudaMalloc`.");
  EXPECT_EQ(command({"lessons", "--check", data_path("formats/lesson-1")}).status, 0);
}

TEST(LessonFormat, AMistakeIsNamedWithItsLine) {
  const std::vector<std::array<std::string, 3>> rows = {
      {"format = 1", "format = 2", "needs a newer Warpstep"},
      {"order = 7", "order = ", "lesson.toml:2: "},
      {"label =", "lable =", "lesson.toml:8: unknown key `lable`"},
      {"leaky.cu", "gone.cu", "lesson.toml:9: `file` names"},
      {"windows", "mac", "lesson.toml:10: `profile` must be one of linux, windows"},
      {R"(["leak"])", "[]", "lesson.toml:6: `leaky` should give the findings [], but gives [leak]"},
      {R"(at = "cudaMalloc")", R"(at = "cudaMemcpy")", "lesson.toml:17: `cudaMemcpy` is not in leaky.cu"},
      {"visit = 2", "visit = 3", "lesson.toml:17: this note is never shown"},
  };
  for (const auto& [from, to, message] : rows) {
    const auto result = check_edited(from, to);
    EXPECT_NE(result.status, 0) << to;
    EXPECT_THAT(result.output, HasSubstr(message));
  }
}

}  // namespace warpstep::testing
