#include "core/course/lesson.h"

#include "support/programs.h"

namespace warpstep::testing {
namespace {

/// Checks the sample lesson with one piece of its text replaced.
toolchain::ToolResult check_edited(const std::string& sample, const std::string& from, const std::string& to) {
  const Scratch scratch;
  std::filesystem::copy(data_path("formats/" + sample), scratch.path());
  std::string text = read_file(scratch.path() / "lesson.toml");
  scratch.write("lesson.toml", text.replace(text.find(from), from.size(), to));

  return command({"lessons", "--check", scratch.path()});
}

}  // namespace

WARPSTEP_ON_EACH_DEVICE(Lessons);

TEST_P(Lessons, AllDoWhatTheySay) {
  const auto result =
      command({"lessons", "--check", "--device", GetParam() == local::DeviceRequest::gpu ? "gpu" : "sim"});
  EXPECT_EQ(result.status, 0) << result.output;
  EXPECT_THAT(result.output, ::testing::ContainsRegex("nested-managed +ok"));
}

TEST(Course, EveryShippedLessonIsComplete) {
  const std::vector<course::Lesson> lessons = course::load_lessons(installation().share("lessons"));
  EXPECT_GE(lessons.size(), 24);
  for (const course::Lesson& lesson : lessons) {
    SCOPED_TRACE(lesson.id);
    const auto has_note = [&](const auto& test) {
      return std::ranges::any_of(lesson.variants,
                                 [&](const course::Variant& one) { return std::ranges::any_of(one.notes, test); });
    };
    EXPECT_FALSE(lesson.chapter.empty() || lesson.goal.empty() || lesson.summary.empty());
    EXPECT_TRUE(has_note([](const course::Note& note) { return note.question.has_value(); }));
    EXPECT_TRUE(has_note([](const course::Note& note) { return note.text.find("{{") != std::string::npos; }));
    EXPECT_TRUE(has_note([](const course::Note& note) { return !note.buffer.empty(); }));
    EXPECT_TRUE(std::ranges::any_of(lesson.variants, [](const course::Variant& one) { return !one.before.empty(); }));
    ASSERT_TRUE(lesson.exercise);
    EXPECT_GE(lesson.exercise->hints.size(), 2);
    EXPECT_NE(lesson.exercise->explanation, "");
  }
}

TEST(LessonFormat, AFaultyLessonDoesNotHideTheOthers) {
  const Scratch course;
  course.write("bad/lesson.toml", "format = 2\ntitle = 3\n");
  std::filesystem::copy(data_path("formats/lesson-1"), course.path() / "good");
  const auto result = command({"lessons", "--check", course.path()});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.output, HasSubstr("bad/lesson.toml:2: `title` must be text"));
  EXPECT_THAT(result.output, HasSubstr("good  ok"));
}

TEST(LessonFormat, Version2OpensWhole) {
  const course::Lesson lesson = course::load_lesson(data_path("formats/lesson-2"));
  EXPECT_EQ(lesson.chapter, "Samples");
  EXPECT_THAT(lesson.parameters.at(0).values, ElementsAre(32, 40, 64));
  EXPECT_EQ(lesson.variants.at(1).before, "broken");
  EXPECT_TRUE(lesson.variants[0].notes.at(0).question->choices.at(1).is_right);
  EXPECT_EQ(lesson.variants[0].notes.at(1).view, "speed");
  EXPECT_EQ(lesson.exercise->cases.at(2).at("n"), 257);
  EXPECT_EQ(lesson.exercise->buffers.at(0).high, 99);
  EXPECT_EQ(lesson.exercise->limits.at(0).times, 1.25);
  EXPECT_EQ(command({"lessons", "--check", data_path("formats/lesson-2")}).status, 0);
}

TEST(LessonFormat, AFaultyExerciseOrValueIsNamedWithItsLine) {
  const std::vector<std::array<std::string, 3>> rows = {
      {R"(starter = "starter.cu")", R"(starter = "solution.cu")",
       "lesson.toml:48: the starter, solution.cu, already passes"},
      {R"(solution = "solution.cu")", R"(solution = "starter.cu")",
       "lesson.toml:49: the solution, starter.cu, fails: with n = 1: line 5"},
      {"{{in[5]}}", "{{in[32]}}", "lesson.toml:16: {{in[32]}}: the index is past the end"},
      {"{{@blocks}}", "{{blocks}}", "lesson.toml:31: {{blocks}}: there is no variable `blocks`"},
      {R"(buffer = "in")", R"(buffer = "on")", "lesson.toml:16: no buffer is called `on`"},
      {"[32, 40", "[31, 40", "lesson.toml:6: `n` is 32 in starter.cu, which is not among"},
      {R"(before = "broken")", R"(errors = ["cudaErrorInvalidValue"])",
       "lesson.toml:40: `fixed` should provoke cudaErrorInvalidValue"},
      {R"(["leak"])", R"(["leaks"])", "lesson.toml:54: `forbid` has `leaks`, which is no kind"},
      {"right = true", "", "lesson.toml:20: `question` needs exactly one choice"},
      {"{ n = 33 }", "{ m = 33 }", "lesson.toml:53: every case must have the same names"},
      {"{ n = 33 }", "{ n = 0 }", "lesson.toml:58: `shape` must give from 1 to"},
      {R"("load_sectors")", R"("speed")", "lesson.toml:67: `measure` must be one of"},
  };
  for (const auto& [from, to, message] : rows) {
    const auto result = check_edited("lesson-2", from, to);
    EXPECT_NE(result.status, 0) << to;
    EXPECT_THAT(result.output, HasSubstr(message));
  }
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
      {"format = 1", "format = 3", "needs a newer Warpstep"},
      {"order = 7", "order = ", "lesson.toml:2: "},
      {"label =", "lable =", "lesson.toml:8: unknown key `lable`"},
      {"leaky.cu", "gone.cu", "lesson.toml:9: `file` names"},
      {"windows", "mac", "lesson.toml:10: `profile` must be one of linux, windows"},
      {R"(["leak"])", "[]", "lesson.toml:6: `leaky` should give the findings [], but gives [leak]"},
      {R"(at = "cudaMalloc")", R"(at = "cudaMemcpy")", "lesson.toml:17: `cudaMemcpy` is not in leaky.cu"},
      {"visit = 2", "visit = 3", "lesson.toml:17: this note is never shown"},
  };
  for (const auto& [from, to, message] : rows) {
    const auto result = check_edited("lesson-1", from, to);
    EXPECT_NE(result.status, 0) << to;
    EXPECT_THAT(result.output, HasSubstr(message));
  }
}

}  // namespace warpstep::testing
