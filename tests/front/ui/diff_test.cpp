#include "front/ui/lesson/diff_screen.h"
#include "support/programs.h"

namespace warpstep::testing {
namespace {

/// "3 4" for a row that is the same, "3 -" for one that goes, and the changed words after one that changes.
std::vector<std::string> sketch(const std::string& before, const std::string& after) {
  std::vector<std::string> rows;
  for (const course::DiffRow& row : course::diff(before, after)) {
    const auto number = [](const auto& line) { return line ? std::to_string(line->number) : "-"; };
    std::string text = number(row.before) + " " + number(row.after);
    for (const auto* line : {&row.before, &row.after}) {
      for (const course::CodeWord& word : line->value_or(course::CodeLine()).words) {
        if (word.is_changed) text += fmt::format(" {}{}", line == &row.before ? '<' : '>', (*line)->token(word).text);
      }
    }
    rows.push_back(text);
  }
  return rows;
}

/// Draws with no window, and gives the text that shows.
class Screen {
 public:
  Screen() {
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.DisplaySize = {850, 470};
    io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures;
    look_.fonts.fill(io.Fonts->AddFontDefault());
  }

  std::string draw(const course::Lesson& lesson, std::size_t variant, ImGuiKey key = ImGuiKey_None) {
    if (key != ImGuiKey_None) ImGui::GetIO().AddKeyEvent(key, true);
    if (key != ImGuiKey_None) ImGui::GetIO().AddKeyEvent(key, false);
    std::string log;
    look_.log = &log;
    for (int frame = 0; frame < 3; ++frame) {
      log.clear();
      ImGui::NewFrame();
      ImGui::SetNextWindowPos({0, 0});
      ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
      ImGui::Begin("all", nullptr, ImGuiWindowFlags_NoDecoration);
      diff_.draw({look_, 1}, {0, 0, 850, 470}, lesson, variant);
      ImGui::End();
      ImGui::Render();
    }
    return log;
  }

 private:
  std::shared_ptr<ImGuiContext> context_{ImGui::CreateContext(), ImGui::DestroyContext};
  ui::Look look_;
  ui::DiffScreen diff_;
};

}  // namespace

TEST(Diff, SetsALineBesideTheOneLikeItAndMarksTheWords) {
  EXPECT_THAT(sketch("int a;\nout[i] = in[i];\n}\n", "int a;\r\nif (i >= n) return;\r\nout[i] = in[j];\r\n}"),
              ElementsAre("1 1", "- 2", "2 3 <i >j", "3 4"));
  EXPECT_THAT(sketch("// one old word\n", "// one new word\n"), ElementsAre("1 1 <old >new"));
  EXPECT_THAT(sketch("first();\n", "other = 1\nmore = 2\n"), ElementsAre("1 1", "- 2"));
  EXPECT_THAT(sketch("", "a\n"), ElementsAre("- 1"));
}

TEST(Diff, TheFirstChangeIsNotAComment) {
  EXPECT_EQ(course::first_change("// old\na;\nb;\n", "// new\na;\nc;\nb;\n"), 3);
  EXPECT_EQ(course::first_change("a;\n", "a;\n// more\n"), 0);
}

TEST(DiffScreen, OpensAtTheFirstChangeOfTheProgramsPairAndGoesOnByKeys) {
  const Scratch folder;
  std::string filler;
  for (int i = 0; i < 60; ++i) filler += fmt::format("int v{};\n", i);
  const auto program = [&](const std::string& id, const char* early, const char* late, const char* before) {
    const std::string text = fmt::format("{0}int a = {1};\n{0}int b = {2};\n", filler, early, late);
    return course::Variant{.id = id, .label = id, .source = folder.write(id + ".cu", text), .before = before};
  };
  course::Lesson lesson{.variants = {program("broken", "one", "two", ""), program("fixed", "uno", "dos", "broken"),
                                     program("fast", "uno", "deux", "fixed")}};
  Screen screen;
  EXPECT_THAT(screen.draw(lesson, 1), AllOf(HasSubstr("[changed one]"), HasSubstr("[+ 61]"), Not(HasSubstr("dos"))));
  EXPECT_THAT(screen.draw(lesson, 1, ImGuiKey_N), HasSubstr("[changed dos]"));
  EXPECT_THAT(screen.draw(lesson, 1, ImGuiKey_Tab), HasSubstr("[changed deux]"));
  const std::string first = screen.draw(lesson, 0);
  EXPECT_THAT(first, HasSubstr("[changed uno]"));
  EXPECT_NE(screen.draw(lesson, 0, ImGuiKey_DownArrow), first);

  std::filesystem::remove(lesson.variants[2].source);
  EXPECT_THAT(screen.draw(lesson, 2), HasSubstr("cannot read"));
  lesson.variants.resize(2);
  lesson.variants[1].before.clear();
  EXPECT_THAT(screen.draw(lesson, 0), HasSubstr("[changed uno]"));
  lesson.variants.resize(1);
  EXPECT_THAT(screen.draw(lesson, 0), HasSubstr("one program"));
}

}  // namespace warpstep::testing
