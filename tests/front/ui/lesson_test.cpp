// A lesson in the real window: its notes, question, sliders and exercise, and presenter mode.
#include <sys/stat.h>

#include "support/display.h"

namespace warpstep::testing {
namespace {

void trust(const DrivenWindow& window) {
  window.wait_for("Cancel");
  EXPECT_FALSE(window.find("Ready to start"));
  window.click("Trust");
}

TEST(LessonWindow, QuotesValuesAsksAndSlides) {
  const DrivenWindow window({"--device=sim", data_path("formats/lesson-2")});
  trust(window);
  window.wait_for("Double each element.");
  window.press("n");
  window.wait_for("There are 32 elements");
  window.wait_for("Twice 31");
  EXPECT_FALSE(window.find("Nothing doubles it."));
  window.click("[choice 1]");
  window.wait_for("Nothing doubles it.");
  EXPECT_FALSE(window.find("The kernel only copies."));
  window.press("shift+b");
  window.wait_for("The kernel only copies.");

  window.click("Next");
  window.wait_for("loaded 4 sectors");
  window.click("Open the Speed view");
  window.wait_for("Back to host");
  window.wait_for("loaded 4 sectors");
  window.press("Escape");

  window.point_at(window.wait_for("[slider n]"), 0.99);
  window.xdotool({"click", "1"});
  window.wait_for("64 threads in 2 block");
  window.wait_for("You have changed this program");
  window.press("minus End");
  window.wait_for("error: out-of-bounds");
}

TEST(LessonWindow, AnExerciseIsFailedSteppedPassedAndRemembered) {
  const Scratch data;
  const DrivenWindow window({"--device=sim", data_path("formats/lesson-2"), "--tab", "exercise"},
                            {{"XDG_DATA_HOME", data.path()}});
  trust(window);
  window.click("Check my answer");
  window.wait_for("Not yet: 0 of 3 cases pass");
  window.wait_for("[wrong cells of out]");
  window.press("ctrl+shift+t");
  window.wait_for("error: out-of-bounds");
  window.click("Back to the task");

  window.click("Hint");
  window.wait_for("Which threads have no element?");
  EXPECT_FALSE(window.find("HINT 2 OF 2"));
  // A key that is held gives one hint.
  window.xdotool({"keydown", "ctrl+h", "sleep", "0.8", "keyup", "ctrl+h"});
  window.wait_for("HINT 2 OF 2");
  EXPECT_FALSE(window.find("ONE SOLUTION"));
  window.press("ctrl+h");
  window.wait_for("ONE SOLUTION");
  window.press("ctrl+shift+h");
  window.wait_for("Reset");
  window.press("ctrl+t");
  window.wait_for("Passed");
  window.wait_for("passed");
  const auto saved = data.path() / "warpstep/progress.json";
  EXPECT_TRUE(comes_true([&] { return read_file(saved).find(R"("passed": true)") != std::string::npos; }));
}

TEST(LessonWindow, ACaseThatBreaksNoRuleStillSaysWhyItFails) {
  const DrivenWindow window({"--device=sim", "first-kernel", "--tab", "exercise"});
  window.click("Check my answer");
  window.wait_for("Not yet");
  window.press("ctrl+shift+t");
  window.wait_for("Back to the task");
  window.press("End");
  window.wait_for("This case fails");
  EXPECT_FALSE(window.find("found nothing wrong"));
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
  window.click("Check my answer");
  window.wait_for("Stop checking");
  window.press("Escape");
  EXPECT_TRUE(comes_true([&] { return !window.find("Checking…"); }));
  window.press("Escape");
  window.wait_for("Compiling…");
  window.press("Escape");
  window.wait_for("You pressed Stop");
}

TEST(LessonWindow, AClickerPresentsAndAnswersWaitToBeRevealed) {
  const DrivenWindow window({"--device=sim", data_path("formats/lesson-2"), "--present"});
  trust(window);
  EXPECT_GE(window.wait_for("Double each element.").height, 24);
  window.press("Next");
  window.wait_for("[picture in]");
  window.click("[choice 2]");
  window.press("t");
  window.wait_for("Dark");
  EXPECT_FALSE(window.find("The kernel only copies."));
  window.press("Next");
  window.wait_for("The kernel only copies.");
  window.press("Next");
  window.wait_for("[picture out]");
  window.press("Next");
  window.wait_for("Back to host");
  window.press("Prior");
  window.wait_for("Into kernel");
  window.press("Prior");
  window.wait_for("Twice 31");
  window.press("End");
  window.wait_for("Next: Fixed");
  window.press("0");
  window.wait_for("Next: Exercise");
  window.press("Next");
  window.wait_for("Check my answer");
  window.press("Prior");
  window.wait_for("Next: Exercise");
  window.press("period");
  EXPECT_TRUE(comes_true([&] { return !window.find("Leave"); }));
  window.press("Escape");
  window.wait_for("Leave");
  window.press("F5");
  window.wait_for("Present");
}

}  // namespace
}  // namespace warpstep::testing
