// Screens, tabs, trust and exercises, without a display.
#include "support/scripted_backend.h"

namespace warpstep::testing {

using session::Screen;
using BetweenScreens = Navigating;

TEST_F(BetweenScreens, ALessonIsFollowedThroughItsTabsToTheNext) {
  std::vector<course::Lesson> lessons = course::load_lessons(installation().share("lessons"));
  lessons.resize(2);
  session::Navigator& window = start({.lessons = lessons});
  EXPECT_EQ(window.screen(), Screen::home);
  window.open_lesson(lessons[0].file.parent_path());
  EXPECT_THAT(backend.opened, IsEmpty()) << "a view may still be drawing what is open";
  settle();
  EXPECT_EQ(window.title(), lessons[0].title);
  EXPECT_TRUE(window.is_touring());
  window.end_tour();

  const std::vector<session::LessonTab> tabs = window.tabs();
  for (std::size_t i = 1; i < tabs.size(); ++i) {
    EXPECT_EQ(window.onward(), "Next: " + tabs[i].label);
    window.next_tab();
    settle();
    EXPECT_EQ(window.current_tab(), i);
    EXPECT_EQ(window.screen() == Screen::diff, tabs[i].kind == session::LessonTab::Kind::diff);
  }
  EXPECT_TRUE(window.program.is_at_task());
  window.go_on();
  settle();
  EXPECT_EQ(window.title(), lessons[1].title);
  EXPECT_TRUE(std::filesystem::equivalent(backend.opened.back().build.sources[0], lessons[1].variants[0].source));
  EXPECT_FALSE(window.is_touring());

  window.toggle(Screen::help);
  settle();
  window.toggle(Screen::help);
  settle();
  EXPECT_EQ(window.screen(), Screen::program);
}

TEST_F(BetweenScreens, ATeachersLessonRunsOnlyOnceItIsTrusted) {
  session::Navigator& window = start({});
  for (const bool is_trusted : {false, true}) {
    window.open_paths({data_path("formats/lesson-2")});
    settle();
    ASSERT_NE(window.untrusted(), nullptr);
    EXPECT_THAT(backend.opened, IsEmpty());
    window.answer_trust(is_trusted);
    settle();
  }
  EXPECT_EQ(backend.opened.size(), 1);
  window.open_paths({data_path("formats/lesson-2/lesson.toml")});
  settle();
  EXPECT_EQ(window.untrusted(), nullptr);
  EXPECT_EQ(backend.opened.size(), 2);
}

TEST_F(BetweenScreens, WhatCannotBeOpenedGivesOneNotice) {
  session::Navigator& window = start({});
  for (int i = 0; i < 2; ++i) {
    window.open_paths({scratch.write("lesson/lesson.toml", "format = [")});
    settle();
  }
  EXPECT_THAT(window.notices, ElementsAre(HasSubstr("lesson.toml")));
  EXPECT_EQ(window.screen(), Screen::home);
}

TEST_F(BetweenScreens, AnExerciseKeepsItsHintsAndNotesAPassOnAnyScreen) {
  const course::Lesson lesson = course::load_lessons(installation().share("lessons"))[0];
  session::Navigator& window = start({.request = {{}}, .lesson = lesson, .tab = {session::LessonTab::Kind::exercise}});
  session::OpenExercise& exercise = window.exercise;
  EXPECT_FALSE(exercise.may_see_solution());
  while (exercise.has_hint()) exercise.show_hint();
  EXPECT_TRUE(exercise.may_see_solution());
  EXPECT_EQ(exercise.progress().hints_shown, lesson.exercise->hints.size());

  exercise.check();
  settle();
  EXPECT_FALSE(exercise.result()->answer.passed());
  window.program.files.replace_text("// passes");
  EXPECT_TRUE(exercise.is_edited_since_check());
  exercise.check();
  window.show(Screen::home);
  settle();
  EXPECT_TRUE(exercise.progress().has_passed);
}

TEST_F(BetweenScreens, AViewerOpensARecordingAndSaysWhyItOpensNothingElse) {
  const session::RecordingBackend viewer;
  session::Navigator& window =
      start({.request = {{{{data_path("formats/recording-1.warpstep")}}}}, .step = SIZE_MAX}, &viewer);
  EXPECT_TRUE(window.run.step()->is_last());
  EXPECT_THAT(window.program.files.files(), IsEmpty());
  window.open_paths({scratch.write("main.cu", "")});
  settle();
  EXPECT_THAT(window.notices, ElementsAre(HasSubstr("only recordings")));
  EXPECT_TRUE(window.player.is_recording());

  window.open_paths({scratch.write("damaged.warpstep", "no")});
  settle();
  EXPECT_EQ(window.player.state().phase, session::Phase::failed);
  EXPECT_THAT(window.player.state().problem, HasSubstr("damaged.warpstep"));
  navigator.reset();
}

}  // namespace warpstep::testing
