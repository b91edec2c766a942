// Moving and selecting within a run and its launches, and timing it, without a display.
#include "support/scripted_backend.h"

namespace warpstep::testing {

using session::KernelView;
using WithinARun = Navigating;

TEST_F(WithinARun, APickedFindingHoldsUntilTheLearnerMovesOn) {
  session::RunView& run = start_file().run;
  run.player.go_to({SIZE_MAX});
  settle();
  const std::vector<const Finding*> findings = run.findings_in_order();
  ASSERT_GT(findings.size(), 2);
  for (const std::size_t index : {0, 1}) {
    run.pick_next_finding(1);
    settle();
    EXPECT_EQ(run.picked(), findings[index]);
    EXPECT_EQ(run.player.cursor(), findings[index]->step);
  }
  run.pick_next_finding(-1);
  settle();
  EXPECT_EQ(run.picked(), findings[0]);
  run.player.back();
  settle();
  run.player.forward();
  settle();
  EXPECT_EQ(run.picked(), nullptr);
}

TEST_F(WithinARun, ItRunsOnToALaunchAndARestartLeavesIt) {
  session::Navigator& window = start_file();
  session::RunNavigator& in_run = window.in_run;
  in_run.toggle_launch();
  settle();
  ASSERT_TRUE(in_run.is_inside());
  EXPECT_EQ(in_run.launch()->launch->kernel, "reverse");
  EXPECT_FALSE(window.run.trace().is_finished());
  EXPECT_NE(in_run.launch()->survey, nullptr);

  in_run.enter_launch(3);
  settle();
  session::OpenLaunch& open = *in_run.launch();
  EXPECT_EQ(open.launch->kernel, "careless");
  open.turn_block(-1);
  open.turn_warp(1);
  open.turn_lane(-1);
  EXPECT_EQ(open.focus, (session::Focus{1, 63}));

  in_run.enter_launch(99);
  settle();
  EXPECT_EQ(in_run.launch()->launch->number, 3) << "there is no such launch";
  window.run.selection.line = {0, 5};
  window.run.wants_restart = true;
  settle();
  EXPECT_FALSE(in_run.is_inside());
  EXPECT_EQ(in_run.launch(), nullptr);
  EXPECT_FALSE(window.run.selection.line.known());
  EXPECT_EQ(backend.opened.size(), 2);
}

TEST_F(WithinARun, PlayingFollowsTheClock) {
  session::Navigator& window = start_file();
  window.player.set_playing(true);
  settle();
  settle();
  EXPECT_EQ(window.player.cursor(), 1);
  now += std::chrono::seconds(1);
  settle();
  EXPECT_EQ(window.player.cursor(), 2);

  window.in_run.show(KernelView::warp);
  window.in_run.enter_launch(1);
  settle();
  EXPECT_FALSE(window.in_run.is_playing());
  session::WarpCursor& warp = window.in_run.launch()->warp;
  warp.is_playing = true;
  for (std::uint64_t step = 1; step <= warp.outline->last_step; ++step, now += std::chrono::seconds(1)) {
    settle();
    EXPECT_EQ(warp.step(), step);
  }
  EXPECT_TRUE(warp.is_at_end());
  EXPECT_FALSE(warp.is_playing);
}

TEST_F(WithinARun, ACellsHistoryLeadsToTheThreadThatWroteIt) {
  session::Navigator& window = start_file();
  session::RunNavigator& in_run = window.in_run;
  window.player.go_to({.test = [](const Steps& steps, std::size_t at) { return !steps[at]->finished.empty(); }});
  settle();
  const auto& regions = window.run.step()->regions;
  const Region& buffer = *std::ranges::find_if(regions, [](const Region& region) {
    return region.space == Space::device && region.range.size == 64 * sizeof(int);
  });
  const figures::CellRef cell{buffer.id, 40 * sizeof(int), buffer.type};
  in_run.ask_history(cell);
  settle();
  ASSERT_NE(in_run.history.lit(), nullptr);
  in_run.jump(session::jump_to(*in_run.history.lit()));
  settle();
  EXPECT_EQ(in_run.view(), KernelView::warp);
  EXPECT_EQ(in_run.launch()->focus.thread, 40);
  EXPECT_FALSE(in_run.history.is_open());

  in_run.leave_launch();
  in_run.ask_history(cell);
  window.player.back();
  settle();
  EXPECT_FALSE(in_run.history.is_open()) << "it was about another step";
}

TEST_F(WithinARun, TimingRunsToTheEndAndComesBackAndThenTimesTheOtherProgram) {
  session::Navigator& window = start_file();
  window.comparison.add({"Other", {{{"other.cu"}}}});
  window.in_run.show(KernelView::speed);
  window.in_run.enter_launch(1);
  settle();
  session::SpeedStudy& speed = window.in_run.speed;
  const std::size_t step = window.player.cursor();
  EXPECT_EQ(backend.timed, 0);
  speed.toggle_timing();
  settle();
  EXPECT_EQ(speed.own().seconds(), 1);
  EXPECT_EQ(window.player.cursor(), step);
  EXPECT_FALSE(speed.is_timing());
  EXPECT_FALSE(speed.other());

  speed.toggle_comparison();
  settle();
  speed.toggle_timing();
  settle();
  EXPECT_EQ(speed.own().seconds(), 2);
  EXPECT_EQ(speed.other()->launch.kernel, "reverse");
  EXPECT_EQ(speed.other()->seconds(), 3);
  speed.next_program();
  EXPECT_EQ(speed.compared_program(), nullptr);
  EXPECT_EQ(speed.other()->launch.kernel, "collide");
}

TEST_F(WithinARun, TheSpeedViewMovesAmongTheLinesThatUseMemory) {
  session::Navigator& window =
      start({.request = {{{{scratch.write("main.cu", "")}}}}, .launch = 1, .view = KernelView::speed});
  session::SpeedStudy& speed = window.in_run.speed;
  ASSERT_TRUE(comes_true([&] { return !speed.own().counts.is_busy; }));
  for (int i = 0; i < 10; ++i) speed.move_choice(1);
  const SourceLocation last = speed.chosen.value_or(session::worst_of(speed.own().counts)).line;
  speed.move_choice(-1);
  ASSERT_TRUE(speed.chosen);
  EXPECT_LT(speed.chosen->line, last);
  EXPECT_THAT(speed.own().counts.value->tally.lines.at(speed.chosen->line).accesses, Not(IsEmpty()));
}

TEST_F(WithinARun, AClassVotesBeforeTheAnswerIsRevealed) {
  session::RunView& run = start_file().run;
  const course::Question question{"Which?", {{.text = "This"}, {.text = "That", .is_right = true}}};
  const course::Variant variant{.notes = {{.kind = StepKind::start, .question = question}}};
  run.variant = &variant;
  for (const bool is_presenting : {false, true}) {
    run.is_presenting = is_presenting;
    session::LessonNotes notes(run);
    notes.follow();
    notes.choose(0);
    EXPECT_TRUE(notes.is_asking());
    notes.choose(1);
    EXPECT_EQ(notes.is_asking(), is_presenting);
    notes.reveal();
    EXPECT_FALSE(notes.is_asking());
  }
}

}  // namespace warpstep::testing
