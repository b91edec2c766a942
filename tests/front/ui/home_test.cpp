// The home screen and its companions, drawn with the real fonts and given real input, but with no display.
#include <fmt/format.h>

#include "core/figures/course_layout.h"
#include "front/ui/home/home_screen.h"
#include "front/ui/home/reference_screen.h"
#include "front/ui/lesson/panels.h"
#include "front/ui/shell/shell.h"
#include "support/programs.h"

namespace warpstep::testing {
namespace {

using ChoiceKind = ui::HomeScreen::Choice::Kind;

class Screens : public ::testing::Test {
 protected:
  Screens() {
    ImGui::CreateContext();
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures;
    io.DisplaySize = {1280, 720};
    look_.fonts.fill(io.Fonts->AddFontFromFileTTF((installation().share("fonts") / "Inter-Regular.ttf").c_str(), 15));
    look_.log = &shown;
    for (int i = 0; i < 29; ++i) {
      const std::string id = fmt::format("lesson-{}", i + 1);
      lessons.push_back({.id = id,
                         .file = scratch.path() / id / "lesson.toml",
                         .title = fmt::format("Title {}.", i + 1),
                         .variants = {{.id = "broken", .label = "Broken"}, {.id = "fixed", .label = "Fixed"}},
                         .chapter = fmt::format("Chapter {}", i / 6),
                         .goal = fmt::format("Aim {}.", i + 1)});
    }
  }
  ~Screens() override { ImGui::DestroyContext(); }

  /// Draws until the input is used up.
  void settle() {
    for (int frame = 0; frame < 6; ++frame) {
      shown.clear();
      ImGui::NewFrame();
      ImGui::SetNextWindowPos({0, 0});
      ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
      ImGui::Begin("test", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoNav);
      draw(ui::Painter(look_, 1), {0, 44, ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y - 50});
      ImGui::End();
      ImGui::Render();
    }
  }
  void press(std::initializer_list<ImGuiKey> keys) {
    for (const ImGuiKey key : keys) {
      ImGui::GetIO().AddKeyEvent(key, true);
      ImGui::GetIO().AddKeyEvent(key, false);
      settle();
    }
  }
  void click(const std::string& text) {
    const std::size_t at = shown.find(" " + text + "\n");
    ASSERT_NE(at, std::string::npos) << text << " is not among\n" << shown;
    figures::Rect box;
    std::istringstream(shown.substr(shown.rfind('\n', at) + 1)) >> box.x >> box.y >> box.width >> box.height;
    ImGui::GetIO().AddMousePosEvent(box.centre().x, box.centre().y);
    ImGui::GetIO().AddMouseButtonEvent(0, true);
    ImGui::GetIO().AddMouseButtonEvent(0, false);
    settle();
  }
  void show_home() {
    draw = [this](const ui::Painter& painter, figures::Rect area) {
      if (const auto latest = home.draw(painter, area, lessons, progress); latest.kind != ChoiceKind::none)
        choice = latest;
    };
    settle();
  }

  Scratch scratch;
  std::vector<course::Lesson> lessons;
  course::Progress progress{{}, scratch.path()};
  ui::HomeScreen home;
  ui::HomeScreen::Choice choice;
  std::function<void(const ui::Painter&, figures::Rect)> draw;
  std::string shown;

 private:
  ui::Look look_;
};

TEST_F(Screens, HomeShowsTheWholeCourseAndContinues) {
  show_home();
  for (const course::Lesson& lesson : lessons) EXPECT_THAT(shown, HasSubstr("[" + lesson.id + " new]"));
  click("Start");
  EXPECT_TRUE(choice.kind == ChoiceKind::lesson && choice.lesson == 0 && !choice.place);

  progress.set_bookmark(lessons[7], "fixed", 12);
  settle();
  EXPECT_THAT(shown, HasSubstr("[lesson-8 begun]"));
  press({ImGuiKey_Enter});
  EXPECT_TRUE(choice.lesson == 7 && choice.place == course::Bookmark({"lesson-8", "fixed", 12}));
  press({ImGuiKey_RightArrow, ImGuiKey_DownArrow, ImGuiKey_Enter});
  EXPECT_THAT(shown, HasSubstr("Aim 15."));
  EXPECT_TRUE(choice.lesson == 14 && !choice.place);
  press({ImGuiKey_9});
  EXPECT_EQ(choice.lesson, 8U);
  click("Title 29.");
  EXPECT_EQ(choice.lesson, 28U);
  press({ImGuiKey_F2});
  EXPECT_EQ(choice.kind, ChoiceKind::error_codes);
  press({ImGuiKey_Tab, ImGuiKey_RightArrow, ImGuiKey_Enter});
  EXPECT_EQ(choice.kind, ChoiceKind::scratch);

  ImGui::GetIO().DisplaySize = {800, 500};
  press({ImGuiKey_Home});
  EXPECT_THAT(shown, Not(HasSubstr("[lesson-29 ")));
  press({ImGuiKey_End});
  EXPECT_THAT(shown, HasSubstr("[lesson-29 "));
  lessons.clear();
  press({ImGuiKey_DownArrow});
  EXPECT_THAT(shown, HasSubstr("No lessons"));
}

TEST_F(Screens, HomeAsksBeforeItResetsAndForgetsAFolder) {
  course::Lesson own = lessons[0];
  own.file = scratch.path() / "teacher/week/lesson.toml";
  progress.trust(own);
  progress.set_bookmark(own, "broken", 3);
  progress.add(lessons[0], {{"broken", "fixed"}});
  show_home();
  click("Reset progress");
  press({ImGuiKey_1, ImGuiKey_F2, ImGuiKey_Enter});
  EXPECT_EQ(choice.kind, ChoiceKind::none);
  EXPECT_THAT(shown, HasSubstr("[lesson-1 passed]"));
  click("Reset progress");
  press({ImGuiKey_Tab, ImGuiKey_Enter});
  EXPECT_THAT(shown, HasSubstr("[lesson-1 new]"));

  click("Lesson folders");
  press({ImGuiKey_Enter});
  EXPECT_TRUE(choice.kind == ChoiceKind::folder && choice.folder.filename() == "week");
  click("Lesson folders");
  click("Forget");
  EXPECT_FALSE(progress.trusts(own));
  EXPECT_THAT(shown, HasSubstr("A lesson from your teacher"));
}

TEST_F(Screens, TheReferenceIsSearchedAndLeadsToALesson) {
  lessons[3].variants[1].errors = lessons[9].variants[0].errors = {{"cudaErrorIllegalAddress"}};
  ui::ReferenceScreen reference;
  ui::ReferenceScreen::Choice last;
  draw = [&](const ui::Painter& painter, figures::Rect area) {
    if (const auto now = reference.draw(painter, area, lessons); now.closes || now.program) last = now;
  };
  settle();
  ImGui::GetIO().AddInputCharactersUTF8("77");
  settle();
  press({ImGuiKey_Tab, ImGuiKey_Enter});
  EXPECT_TRUE(last.program == course::ProgramIndex({9, 0}));
  click("4. Title 4. · Fixed");
  EXPECT_TRUE(last.program == course::ProgramIndex({3, 1}));
  ImGui::GetIO().AddInputCharactersUTF8("zebra");
  settle();
  press({ImGuiKey_DownArrow});
  EXPECT_THAT(shown, HasSubstr("No error code fits"));
  reference.show(100);
  settle();
  EXPECT_THAT(shown, HasSubstr("[typing ]"));
  EXPECT_THAT(shown, HasSubstr("doctor"));
  reference.show(218);
  press({ImGuiKey_Escape});
  EXPECT_THAT(shown, HasSubstr("no notes on this code"));
  EXPECT_TRUE(last.closes);
}

TEST_F(Screens, TheTourHasTheKeysAndCanBeSkipped) {
  std::size_t stop = 0;
  bool is_touring = true;
  int steps = 0;
  const figures::Rect panel{10, 50, 300, 300};
  draw = [&](const ui::Painter& painter, figures::Rect area) {
    steps += ui::pressed(ImGuiKey_RightArrow) ? 1 : 0;
    is_touring = is_touring && !ui::draw_tour(painter, area, {.source = panel, .words = panel, .tabs = panel}, stop);
  };
  settle();
  press({ImGuiKey_RightArrow, ImGuiKey_RightArrow, ImGuiKey_LeftArrow});
  EXPECT_THAT(shown, HasSubstr("2 of 3"));
  press({ImGuiKey_Escape, ImGuiKey_RightArrow});
  EXPECT_FALSE(std::exchange(is_touring, true));
  settle();
  click("Go on");
  press({ImGuiKey_Enter});
  EXPECT_TRUE(is_touring);
  press({ImGuiKey_RightArrow});
  EXPECT_FALSE(is_touring);
  EXPECT_EQ(steps, 1);
}

TEST_F(Screens, TrustIsNotGivenByDefault) {
  create_directory(scratch.path() / "lesson-1");
  lessons[0].variants = {{.source = scratch.write("outside.cu", "")}};
  scratch.write("lesson-1/helper.h", "");
  ui::TrustPrompt prompt;
  std::optional<bool> answer = false;
  // As in the window, the Enter that opens the lesson is in the prompt's first frame.
  draw = [&](const ui::Painter& painter, figures::Rect area) {
    if (!answer || ui::pressed(ImGuiKey_Enter)) answer = prompt.draw(painter, area, lessons[0]);
  };
  press({ImGuiKey_Enter});
  for (const char* text : {"lesson-1", "../outside.cu", "helper.h", "rights"}) EXPECT_THAT(shown, HasSubstr(text));
  press({ImGuiKey_Enter});
  EXPECT_EQ(answer, false);
  press({ImGuiKey_Enter, ImGuiKey_Tab, ImGuiKey_Escape});
  EXPECT_EQ(answer, false);
  press({ImGuiKey_Enter, ImGuiKey_Tab, ImGuiKey_Enter});
  EXPECT_EQ(answer, true);
}

}  // namespace
TEST_F(Screens, HelpListsEveryAction) {
  ImGui::GetIO().DisplaySize = {4000, 2000};
  draw = ui::draw_help_screen;
  settle();
  for (const ui::Action& action : ui::actions.all) EXPECT_THAT(shown, HasSubstr(action.meaning));
  EXPECT_THAT(shown, HasSubstr(" Ctrl Shift S\n"));
}

}  // namespace warpstep::testing
