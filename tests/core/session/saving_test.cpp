// Saving the learner's text, a recording and a buffer, without a display.
#include <semaphore>

#include "core/session/buffer_exporter.h"
#include "support/scripted_backend.h"

namespace warpstep::testing {

namespace fs = std::filesystem;
using Outcome = session::SaveReport::Outcome;
using SavingWork = Navigating;

TEST_F(SavingWork, ASaveFromOutsideRunsItAgainAndItsOwnDoesNot) {
  const fs::path original = scratch.write("main.cu", "lesson");
  const fs::path copy = scratch.path() / "data/edits/1/lessons/key/main.cu";
  std::counting_semaphore<> woken(0);
  TaskPool waking([&] { woken.release(); });
  session::Navigator& window = start({});
  const session::RunView run{window.player, window.comparison, waking};
  session::OpenFiles files(run, scratch.path() / "data");
  const auto runs_again = [&] {
    while (woken.try_acquire_for(std::chrono::seconds(30))) {
      if (files.update()) return true;
    }
    return false;
  };
  files.take_lesson_file("key", original);
  EXPECT_EQ(files.save(), original);

  // By rename, into folders that were not there when the watch began.
  replace_file(copy, "outside");
  ASSERT_TRUE(runs_again());
  EXPECT_TRUE(files.is_changed());
  EXPECT_EQ(files.save(), copy);

  files.replace_text("solution");
  EXPECT_THAT(files.take_notices(), ElementsAre(HasSubstr("backups/main-")));
  EXPECT_EQ(read_file(copy), "solution");
  woken.acquire();
  EXPECT_FALSE(files.update());

  fs::remove(copy);
  ASSERT_TRUE(runs_again());
  EXPECT_EQ(files.save(), original);
  EXPECT_EQ(read_file(original), "lesson");

  const fs::path own = scratch.write("own.cu", "own");
  fs::create_symlink(own, scratch.path() / "link.cu");
  files.take_own_files({scratch.path() / "link.cu"});
  write_file(own, "in place");
  EXPECT_TRUE(runs_again());
}

TEST_F(SavingWork, WhatCannotBeSavedIsStillWhatRuns) {
  const fs::path original = scratch.write("main.cu", "lesson");
  session::OpenFiles files(start({}).run, scratch.write("not a folder", ""));
  files.take_lesson_file("key", original);
  files.replace_text("typed");
  EXPECT_THAT(files.take_notices(), ElementsAre(HasSubstr("Not saved")));
  EXPECT_THAT(read_file(files.take_scratch()), HasSubstr("__global__"));
  files.take_lesson_file("key", original);
  EXPECT_EQ(read_file(files.save()), "typed");
  fs::remove(scratch.path() / "not a folder");
}

TEST_F(SavingWork, RunningFromTheEditorSavesAndGoesBackToStepping) {
  session::OpenFiles& files = start_file().program.files;
  files.set_editing(true);
  files.files()[0]->document.buffer().paste("// typed\n");
  EXPECT_TRUE(files.is_stale());
  files.set_input({"two words"}, "7\n");
  settle();
  EXPECT_THAT(read_file(scratch.path() / "main.cu"), HasSubstr("// typed"));
  ASSERT_EQ(backend.opened.size(), 2);
  EXPECT_THAT(backend.opened[1].arguments, ElementsAre("two words"));
  EXPECT_EQ(read_file(backend.opened[1].input), "7\n");
  EXPECT_FALSE(files.is_editing());
}

TEST_F(SavingWork, ARecordingRunsOnToTheEndAndReplacesOnlyWhenAsked) {
  session::Navigator& window = start_file();
  session::RecordingSaver& saver = window.recorder;
  saver.prepare();
  EXPECT_EQ(saver.name, "main.warpstep");
  const fs::path file = scratch.write("taken.warpstep", "mine");
  saver.name = scratch.path() / "taken";
  saver.start(false);
  settle();
  EXPECT_EQ(saver.task.report().outcome, Outcome::exists);
  EXPECT_EQ(read_file(file), "mine");
  EXPECT_FALSE(window.run.trace().is_finished());

  saver.start(true);
  settle();
  EXPECT_EQ(saver.task.report().outcome, Outcome::saved);
  EXPECT_EQ(recording::load(file).steps.size(), window.run.trace().steps.size());
  EXPECT_EQ(window.player.cursor(), 0) << "the learner keeps their place";

  saver.name = scratch.path() / "missing/run";
  saver.start(false);
  EXPECT_EQ(saver.task.report().outcome, Outcome::failed);
}

TEST_F(SavingWork, APageHasTheWholeRunAndOpensAtTheLearnersStep) {
  session::Navigator& window = start_file();
  window.player.go_to({2});
  settle();
  window.recorder.prepare(recording::Form::page, link_within_run(window));
  EXPECT_EQ(window.recorder.name, "main.html");
  window.recorder.name = scratch.path() / "shared";
  window.recorder.start(false);
  settle();
  EXPECT_THAT(window.recorder.task.report().text, HasSubstr("in a browser"));
  const std::string page = read_file(scratch.path() / "shared.html");
  ASSERT_TRUE(page.starts_with("shared\n2\n"));
  EXPECT_EQ(recording::decode(page.substr(9)).steps.size(), window.run.trace().steps.size());
}

TEST_F(SavingWork, ARecordingOfARunThatIsClosedFirstIsNotSaved) {
  session::Navigator& window = start_file();
  window.recorder.name = scratch.path() / "run";
  window.recorder.start(false);
  window.run.wants_restart = true;
  settle();
  EXPECT_THAT(window.recorder.task.report().text, HasSubstr("closed before"));
  EXPECT_FALSE(exists(scratch.path() / "run.warpstep"));
}

TEST_F(SavingWork, ABufferIsExportedInTheFormatThatItsNameGives) {
  const Type number{TypeKind::unsigned_integer, "unsigned char", 1};
  const Region buffer{.range = {0x1000, 4},
                      .name = "grid->cells",
                      .type = &number,
                      .contents = std::make_shared<const Contents>(Contents::from(Bytes{1, 2, 3, 4}))};
  const session::BufferExporter::Subject subject{buffer, arrange(buffer, {.columns = 2}), colour_scales()[0], 7};
  session::BufferExporter exporter(pool);
  const auto save = [&](bool may_replace) {
    exporter.start(subject, may_replace);
    comes_true([&] { return exporter.task.update(), !exporter.task.is_busy(); });
    return exporter.task.report().outcome;
  };
  exporter.prepare(subject);
  exporter.turn_format(-1);
  EXPECT_EQ(exporter.name(), "grid_cells-step7.npy");
  const fs::path file = scratch.write("cells.csv", "mine");
  exporter.type_name(file);
  EXPECT_EQ(save(false), Outcome::exists);
  EXPECT_EQ(read_file(file), "mine");
  EXPECT_EQ(save(true), Outcome::saved);
  EXPECT_EQ(read_file(file), "1,2\n3,4\n");
}

}  // namespace warpstep::testing
