// A lesson in the real window: its notes, question, sliders and exercise, and presenter mode.
#include <sys/stat.h>

#include "support/display.h"

namespace warpstep::testing {
namespace {

void trust(const DrivenWindow& window) {
  window.wait_for("dialog", "Cancel");
  EXPECT_FALSE(window.shows_anywhere("Ready to start"));
  window.click("dialog", "Trust");
}

TEST(LessonWindow, QuotesValuesAsksAndSlides) {
  const DrivenWindow window({"--device=sim", data_path("formats/lesson-2")});
  trust(window);
  window.wait_for("step", "Double each element.");
  window.press("n");
  window.wait_for("step", "There are 32 elements");
  window.wait_for("step", "Twice 31");
  EXPECT_FALSE(window.shows_anywhere("Nothing doubles it."));
  window.click("step", "[choice 1]");
  window.wait_for("step", "Nothing doubles it.");
  EXPECT_FALSE(window.shows_anywhere("The kernel only copies."));
  window.press("shift+b");
  window.wait_for("step", "The kernel only copies.");

  window.click("next", "Next");
  window.wait_for("step", "loaded 4 sectors");
  window.click("step", "Open the Speed view");
  window.wait_for("toolbar", "Back to host");
  EXPECT_TRUE(window.shows("step", "loaded 4 sectors"));
  window.press("Escape");

  window.point_at(window.wait_for("sliders", "[slider n]"), 0.99);
  window.xdotool({"click", "1"});
  window.wait_for("step", "64 threads in 2 block");
  window.wait_for("step", "You have changed this program");
  window.press("minus End");
  window.wait_for("step", "error: out-of-bounds");
}

TEST(LessonWindow, AnExerciseIsFailedSteppedPassedAndRemembered) {
  const Scratch data;
  const DrivenWindow window({"--device=sim", data_path("formats/lesson-2"), "--tab", "exercise"},
                            {{"XDG_DATA_HOME", data.path()}});
  trust(window);
  window.click("exercise", "Check my answer");
  window.wait_for("exercise", "Not yet: 0 of 3 cases pass");
  window.wait_for("exercise", "[wrong cells of out]");
  window.press("ctrl+shift+t");
  window.wait_for("step", "error: out-of-bounds");
  window.click("next", "Back to the task");

  window.click("exercise", "Hint");
  window.wait_for("exercise", "Which threads have no element?");
  EXPECT_FALSE(window.shows_anywhere("HINT 2 OF 2"));
  // A key that is held gives one hint.
  window.xdotool({"keydown", "ctrl+h", "sleep", "0.8", "keyup", "h", "keyup", "ctrl"});
  window.wait_for("exercise", "HINT 2 OF 2");
  EXPECT_FALSE(window.shows_anywhere("ONE SOLUTION"));
  window.press("ctrl+h");
  window.wait_for("exercise", "ONE SOLUTION");
  window.press("ctrl+shift+h");
  window.wait_for("editor", "if");
  window.press("ctrl+t");
  window.wait_for("exercise", "Passed");
  window.wait_for("exercise", "passed");
  const auto saved = data.path() / "warpstep/progress.json";
  EXPECT_TRUE(comes_true([&] { return read_file(saved).find(R"("passed": true)") != std::string::npos; }));
}

TEST(LessonWindow, ACaseThatBreaksNoRuleStillSaysWhyItFails) {
  const DrivenWindow window({"--device=sim", "first-kernel", "--tab", "exercise"});
  window.click("exercise", "Check my answer");
  window.wait_for("exercise", "Not yet");
  window.press("ctrl+shift+t");
  window.wait_for("next", "Back to the task");
  window.press("End");
  window.wait_for("step", "This case fails");
  EXPECT_FALSE(window.shows_anywhere("found nothing wrong"));
}

TEST(LessonWindow, StopEndsACheckAndACompiler) {
  const Scratch scratch;
  std::filesystem::copy(data_path("formats/lesson-2") / ".", scratch.path() / "lesson");
  // The preprocessor waits for ever on this header.
  const std::string pipe = scratch.path() / "pipe.h";
  mkfifo(pipe.c_str(), 0600);
  scratch.write("lesson/starter.cu", "#include \"" + pipe + "\"\n");
  const DrivenWindow window({"--device=sim", scratch.path() / "lesson", "--tab", "exercise"});
  trust(window);
  window.click("exercise", "Check my answer");
  window.wait_for("exercise", "Stop checking");
  window.press("Escape");
  EXPECT_TRUE(comes_true([&] { return !window.shows_anywhere("Checking…"); }));
  window.press("Escape");
  window.wait_for("step", "Compiling…");
  window.press("Escape");
  window.wait_for("step", "You pressed Stop");
}

TEST(LessonWindow, AClickerPresentsAndAnswersWaitToBeRevealed) {
  const DrivenWindow window({"--device=sim", data_path("formats/lesson-2"), "--present"});
  trust(window);
  EXPECT_GE(window.wait_for("step", "Double each element.").height, 24);
  window.press("Next");
  window.wait_for("buffers", "[picture in]");
  window.click("step", "[choice 2]");
  window.press("t");
  window.wait_for("toolbar", "Dark");
  EXPECT_FALSE(window.shows_anywhere("The kernel only copies."));
  window.press("Next");
  window.wait_for("step", "The kernel only copies.");
  window.press("Next");
  window.wait_for("step", "loaded 4 sectors");
  EXPECT_TRUE(window.shows("buffers", "[picture out]"));
  window.press("Next");
  window.wait_for("toolbar", "Back to host");
  window.press("Prior");
  window.wait_for("toolbar", "Into kernel");
  window.press("Prior");
  window.wait_for("step", "Twice 31");
  window.press("End");
  window.wait_for("next", "Next: Fixed");
  window.press("0");
  window.wait_for("next", "Next: Exercise");
  window.press("Next");
  window.wait_for("exercise", "Check my answer");
  window.press("Prior");
  window.wait_for("next", "Next: Exercise");
  window.press("period");
  EXPECT_TRUE(comes_true([&] { return !window.shows_anywhere("Leave"); }));
  window.press("Escape");
  window.wait_for("toolbar", "Leave");
  window.press("F5");
  window.wait_for("toolbar", "Present");
}

}  // namespace
}  // namespace warpstep::testing
