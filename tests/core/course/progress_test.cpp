// Progress on a real disk, with real processes; and what the home screen makes of it.
#include "core/course/progress.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <semaphore>

#include "core/course/outline.h"
#include "live/os/descriptor.h"
#include "support/basics.h"
#include "support/full_disk.h"

namespace warpstep::testing {
namespace {

using course::Lesson;
using course::Progress;
using course::Standing;

class SavedProgress : public ::testing::Test {
 protected:
  Lesson lesson(const std::string& id, const std::string& parent = "shipped") const {
    return {.id = id,
            .file = scratch.path() / parent / id / "lesson.toml",
            .title = id,
            .variants = {{.id = "broken"}, {.id = "fixed"}},
            .exercise = course::Exercise()};
  }
  Progress open(std::function<void()> on_change = {}) const {
    return {folder, scratch.path() / "shipped", std::move(on_change)};
  }

  /// Waits for the first.
  static std::vector<std::string> next_notices(Progress& progress) {
    std::vector<std::string> notices;
    comes_true([&] { return !(notices = progress.take_notices()).empty(); });
    return notices;
  }

  Scratch scratch;
  std::filesystem::path folder = scratch.path() / "data";
  std::filesystem::path file = folder / "progress.json";
  Lesson first = lesson("first");
  Lesson second = lesson("second");
};

TEST_F(SavedProgress, Version1OpensWholeAndIsWrittenBackTheSame) {
  const std::string sample = read_file(data_path("formats/progress-1.json"));
  replace_file(file, sample);
  Progress progress = open();
  const course::ProgressData expected{.lessons = {{"local-pointer", {{"broken", "fixed"}, 2, true, true}}},
                                      .bookmark = {{"local-pointer", "fixed", 7}},
                                      .trusted = {"/srv/course/week 3", "/\xE9"},
                                      .recent = {{"/srv/course/week 3", "Week 3"}},
                                      .has_seen_tour = true,
                                      .reset_at = 1'700'000'000'000'000};
  EXPECT_TRUE(progress.data() == expected);
  progress.reset();
  EXPECT_THAT(next_notices(progress), ElementsAre(HasSubstr("was reset")));
  EXPECT_EQ(read_file(folder / "progress.backup-1.json"), sample);
}

TEST_F(SavedProgress, OnlyRisesAndIsSavedAtTheEnd) {
  open().refresh();
  EXPECT_FALSE(exists(folder));
  {
    Progress progress = open();
    progress.add(first, {{"broken"}, 2, true, true});
    progress.add(first, {{"fixed"}, 1});
    progress.set_bookmark(first, "", 5);
    progress.set_tour_seen();
  }
  const Progress progress = open();
  EXPECT_TRUE(progress.of(first) == course::LessonProgress({{"broken", "fixed"}, 2, true, true}));
  EXPECT_TRUE(progress.data().bookmark == course::Bookmark({"first", "", 5}));
  EXPECT_TRUE(progress.has_seen_tour());
  EXPECT_THAT(progress.data().recent, IsEmpty());
}

TEST_F(SavedProgress, ProcessesThatSaveTogetherAndAreKilledLoseNothingSaved) {
  constexpr int processes = 4;
  constexpr int saves = 12;
  std::vector<std::pair<pid_t, Descriptor>> children;
  for (int child = 0; child < processes; ++child) {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    const Descriptor report(ends[1]);
    children.emplace_back(fork(), ends[0]);
    ASSERT_GE(children.back().first, 0);
    if (children.back().first != 0) continue;
    for (int count = 1; count < 100 * saves; ++count) {
      open().add(first, {{fmt::format("{}-{}", child, count)}});
      if (count == saves && write(report.get(), "!", 1) != 1) break;
    }
    _exit(0);
  }
  for (const auto& [pid, report] : children) {
    char done = 0;
    EXPECT_EQ(read(report.get(), &done, 1), 1);
    kill(pid, SIGKILL);
    waitpid(pid, nullptr, 0);
  }
  Progress progress = open();
  EXPECT_THAT(progress.take_notices(), IsEmpty());
  for (int i = 0; i < processes * saves; ++i)
    EXPECT_TRUE(progress.of(first).finished.contains(fmt::format("{}-{}", i / saves, i % saves + 1))) << i;
}

TEST_F(SavedProgress, AFullDiskIsSaidOnceAndTheSaveIsTriedAgain) {
  open().add(first, {.has_passed = true});
  const std::string saved = read_file(file);
  Progress progress = open();
  {
    const FullDisk full;
    progress.add(second, {.hints_shown = 1});
    EXPECT_THAT(next_notices(progress), ElementsAre(HasSubstr("cannot be saved")));
    progress.add(second, {.hints_shown = 3});
    // Time for that save to fail too, which shows in no way.
    std::this_thread::sleep_for(std::chrono::milliseconds(600));
    progress.reset();
    EXPECT_THAT(next_notices(progress), ElementsAre(HasSubstr("was not reset")));
    EXPECT_EQ(read_file(file), saved);
  }
  EXPECT_EQ(progress.of(second).hints_shown, 3);
  EXPECT_THAT(next_notices(progress), ElementsAre(HasSubstr("saved again")));
  EXPECT_EQ(open().of(second).hints_shown, 3);
  EXPECT_TRUE(open().of(first).has_passed);
}

TEST_F(SavedProgress, AWindowSeesAnothersWorkAndDoesNotUndoItsReset) {
  std::counting_semaphore<> news(0);
  Progress one = open([&] { news.release(); });
  Progress other = open();
  other.add(first, {.has_passed = true});
  other.trust(lesson("own", "teacher"));
  ASSERT_TRUE(comes_true([&] { return open().data() == other.data(); }));
  one.refresh();
  news.acquire();
  EXPECT_TRUE(one.of(first).has_passed);

  // This change is still unsaved when the other window resets.
  {
    const FullDisk full;
    one.add(first, {.hints_shown = 3});
    EXPECT_THAT(next_notices(one), ElementsAre(HasSubstr("cannot be saved")));
  }
  other.reset();
  EXPECT_THAT(next_notices(other), ElementsAre(HasSubstr((folder / "progress.backup-1.json").string())));
  one.add(second, {.has_passed = true});
  EXPECT_TRUE(comes_true([&] { return open().data() == one.data(); }));
  EXPECT_FALSE(one.data().lessons.contains("first"));
  EXPECT_TRUE(one.of(second).has_passed);
  EXPECT_TRUE(one.trusts(lesson("own", "teacher")));

  one.reset();
  ASSERT_TRUE(comes_true([&] { return one.data().lessons.empty(); }));
  std::filesystem::rename(folder / "progress.backup-1.json", file);
  EXPECT_TRUE(open().of(first).has_passed);
}

TEST_F(SavedProgress, ADamagedFileIsSetAsideAndNamed) {
  const std::string sample = read_file(data_path("formats/progress-1.json"));
  std::string mistyped = sample;
  mistyped.replace(mistyped.find("true"), 4, "\"yes\"");
  int number = 0;
  for (const std::string& text : {std::string(), sample.substr(0, 90), mistyped, std::string(100'000, '['),
                                  std::string("[1]"), std::string("{\"format\": 1}"), std::string("\0\xFF", 2)}) {
    replace_file(file, text);
    const std::filesystem::path aside = folder / fmt::format("progress.damaged-{}.json", ++number);
    EXPECT_THAT(open().take_notices(), ElementsAre(HasSubstr(aside.string())));
    EXPECT_EQ(read_file(aside), text);
    EXPECT_THAT(open().take_notices(), IsEmpty());
  }
  Progress progress = open();
  progress.add(first, {.has_passed = true});
  ASSERT_TRUE(comes_true([&] { return open().of(first).has_passed; }));
  replace_file(file, "spoilt while the window is open");
  progress.refresh();
  EXPECT_THAT(next_notices(progress), ElementsAre(HasSubstr("What this window knew takes its place")));
  EXPECT_TRUE(comes_true([&] { return open().of(first).has_passed; }));
}

TEST_F(SavedProgress, ANewerFileIsLeftAloneAndSaidOnce) {
  const std::string text = R"({"format": 2, "lessons": "in a new way"})";
  replace_file(file, text);
  {
    Progress progress = open();
    progress.add(first, {.has_passed = true});
    EXPECT_THAT(next_notices(progress), ElementsAre(HasSubstr("newer Warpstep")));
    EXPECT_TRUE(progress.of(first).has_passed);
    progress.reset();
  }
  EXPECT_EQ(read_file(file), text);
}

TEST_F(SavedProgress, AFolderIsKnownByItsRealPath) {
  const Lesson teachers = lesson("first", "teacher");
  const Lesson strangers = lesson("first", "stranger \xE9");
  create_directories(teachers.file.parent_path());
  create_directory_symlink(scratch.path() / "teacher", scratch.path() / "link");
  {
    Progress progress = open();
    EXPECT_EQ(progress.key_of(first), "first");
    EXPECT_THAT(progress.key_of(teachers), ::testing::MatchesRegex("first@[0-9a-f]{16}"));
    EXPECT_NE(progress.key_of(teachers), progress.key_of(strangers));
    EXPECT_EQ(progress.key_of(teachers), progress.key_of(lesson("first", "teacher/../link")));
    EXPECT_TRUE(progress.trusts(first));
    EXPECT_FALSE(progress.trusts(teachers));
    progress.trust(lesson("first", "link"));
    EXPECT_FALSE(progress.trusts(strangers));
    progress.trust(strangers);
    progress.set_bookmark(strangers, "broken", 1);
    progress.set_bookmark(teachers, "broken", 1);
  }
  Progress progress = open();
  EXPECT_TRUE(progress.trusts(teachers) && progress.trusts(strangers));
  EXPECT_FALSE(progress.trusts(lesson("inner", "teacher/first")));
  EXPECT_EQ(progress.data().recent.at(0).folder, canonical(teachers.file.parent_path()));
  progress.forget(teachers.file.parent_path());
  EXPECT_TRUE(comes_true([&] { return !open().trusts(teachers); }));
  EXPECT_EQ(open().data().recent.size(), 1U);
}

TEST_F(SavedProgress, ContinueFollowsTheLearner) {
  std::vector lessons = {first, second, lesson("third")};
  lessons[0].chapter = lessons[2].chapter = "Ends";
  lessons[1].exercise.reset();
  Progress progress({}, scratch.path() / "shipped");
  const auto outline = [&] { return course::outline_of(lessons, progress); };
  EXPECT_TRUE(outline().is_newcomer);
  EXPECT_EQ(outline().next.value().lesson, 0U);
  EXPECT_THAT(outline().chapters.at(0).lessons, ElementsAre(0, 2));
  EXPECT_EQ(outline().chapters.at(1).name, "Other lessons");

  progress.set_bookmark(second, "fixed", 4);
  EXPECT_EQ(outline().next.value().place.value().step, 4U);
  progress.set_bookmark(second, "since removed", 4);
  EXPECT_EQ(outline().next.value().lesson, 1U);
  EXPECT_FALSE(outline().next.value().place);
  progress.add(lessons[1], {{"broken", "fixed"}});
  progress.add(first, {{"broken", "fixed"}});
  EXPECT_THAT(outline().standings, ElementsAre(Standing::begun, Standing::passed, Standing::fresh));
  EXPECT_EQ(outline().next.value().lesson, 2U);
  progress.add(lessons[2], {.has_passed = true});
  EXPECT_EQ(outline().next.value().lesson, 0U);
  progress.add(first, {.has_passed = true});
  EXPECT_FALSE(outline().next);

  progress.set_bookmark(lesson("week 3", "teacher"), "", 2);
  EXPECT_EQ(outline().next.value().folder.value().title, "week 3");
}

}  // namespace
}  // namespace warpstep::testing
