// Sources and lessons as students' editors save them, under the names that students give them.
#include <nlohmann/json.hpp>

#include "core/course/lesson.h"
#include "core/recording/support.h"
#include "core/syntax/lookalikes.h"
#include "core/text/saved_forms.h"
#include "support/programs.h"

namespace warpstep::testing {
namespace {

constexpr std::string_view overrun = R"(#include <cstdio>
#include "size.h"
__global__ void fill(int* x) {  // caf@
  extern __shared__ int tile[];
  tile[threadIdx.x] = 1;
  x[threadIdx.x] = size;
}
int main() {
  int* x;
  cudaMallocManaged(&x, size * sizeof(int));
  fill<<<1, size, size>>>(x);
  cudaDeviceSynchronize();
  printf("%d\n", size);
  cudaFree(x);
}
)";

/// Without the file's name, or columns, which a tab changes. The report is parsed, so it is valid UTF-8.
nlohmann::json report_in(const Scratch& folder, const std::string& name) {
  const toolchain::ToolResult result =
      toolchain::run_tool({installation().prefix / "bin/warpstep", "run", name, "--device=sim", "--json=report.json"},
                          {folder.path(), {{"XDG_CACHE_HOME", installation().user_cache.parent_path()}}});
  nlohmann::json report = nlohmann::json::parse(read_file(folder.path() / "report.json")).flatten();
  std::filesystem::remove(folder.path() / "report.json");
  for (auto& [key, value] : report.items()) {
    if (key.ends_with("/file") || key.ends_with("/column")) value = "";
  }
  report["status"] = result.status;
  return report;
}

}  // namespace

TEST(SavedFiles, GiveWhatACleanOneGives) {
  const Scratch folder;
  const std::string clean = with_all(std::string(overrun), "@", "e");
  const std::string latin = with_all(std::string(overrun), "@", "\xE9");
  const std::string header = "const int size = 32;\n";
  folder.write("size.h", header);
  folder.write("a.cu", clean);
  const nlohmann::json wanted = report_in(folder, "a.cu");
  EXPECT_EQ(wanted["/findings/0/line"], 5);
  EXPECT_THAT(wanted["/findings/0/message"].get<std::string>() + wanted["/findings/0/fix"].get<std::string>(),
              HasSubstr("sizeof(int)"));

  const std::string windows =
      "\xEF\xBB\xBF" + with_all(with_all(clean.substr(0, clean.size() - 1), "\n", "\r\n"), "  ", "\t");
  const std::string spaced = with_all(with_all(latin, "<<<", " << <"), ">>>", " >> >");
  folder.write("Übung 1, $(b) 'c' \"d\"/size.h", header);
  folder.write("wide/size.h", as_notepad("#include \"../wide/deep/more.h\"\n"));
  folder.write("wide/deep/more.h", as_notepad(header, true));
  folder.write("tree/src/size.h", "#include \"plain/up.h\"\n");
  folder.write("tree/src/plain/up.h", "#include \"../../include/more.h\"\n");
  folder.write("tree/include/more.h", as_notepad(header));
  for (const auto& [name, text] : {std::pair<std::string, std::string>("-o a;b.CU", windows),
                                   {"tree/src/a.cu", with_all(clean, "\n", "\r\r\n")},
                                   {"Übung 1, $(b) 'c' \"d\"/`e`.cpp", spaced},
                                   {"wide/a.cu", as_notepad(latin)},
                                   {"a.cu", with_all(clean, "\n", "\r")}}) {
    folder.write(name, text);
    EXPECT_EQ(nlohmann::json::diff(report_in(folder, name), wanted), nlohmann::json::array()) << name;
  }
  EXPECT_EQ(read_file(folder.path() / "wide/deep/more.h"), as_notepad(header, true));
}

TEST(SavedFiles, AWideHeaderIsReadByAFlagAndNamedWhereItCannotBe) {
  const Scratch folder;
  const std::string header = folder.write("size.h", as_notepad("const int size = 0;\n"));
  EXPECT_EQ(command({"run", folder.write("a.cu", "int main() { return size; }"), "-include", header}).status, 0);
  EXPECT_THAT(command({"run", folder.write("b.cu", "#include \"" + header + "\"\nint main() {}")}).output,
              HasSubstr(header + " is saved as UTF-16"));
}

TEST(SavedFiles, BehindAWideHeaderEachWayToIncludeWorksAndBytesReachTheProgram) {
  const Scratch folder;
  std::string above_root;
  for (int i = 0; i < 40; ++i) above_root += "../";
  const std::filesystem::path unused = folder.write("unused.h", as_notepad("int unused;\n"));
  folder.write("wide.h",
               as_notepad("#define NEXT \"sub/error.h\"\n#include NEXT\n#include <far.h>\n#define DATA \"data\"\n"
                          "#define UNUSED \"" +
                          above_root + unused.string() + "\"\n"));
  folder.write("data", std::string(3, '\0'));
  folder.write("sub/error.h", "#if __has_include(\"word.h\")\n#include \"word.h\"\n#endif\n");
  folder.write("sub/word.h", "const char word[] = \"é\";  // \xE9\n");
  folder.write("include/far.h", as_notepad("const int far = 1;\n", true));
  const std::string source = folder.write(
      "a.cu", "#include <cstdio>\n#include \"wide.h\"\nint main() { printf(\"[%d %d]\", word[0] & 255, far); }\n");
  const std::vector<std::string> words = {"run", source, "-I", folder.path() / "include"};
  EXPECT_THAT(command(words).output, HasSubstr("[195 1]"));
  EXPECT_EQ(read_file(unused), as_notepad("int unused;\n"));

  folder.write("include/far.h", as_notepad("const int far = 2;\n"));
  EXPECT_THAT(command(words).output, HasSubstr("[195 2]"));
  // nvcc itself refuses such a byte in a string.
  folder.write("sub/word.h", "const char word[] = \"\xE9\";\n");
  EXPECT_THAT(command(words).output, HasSubstr("a byte that is not UTF-8"));
  folder.write("include/far.h", as_notepad("const int far = 2;\n") + "x");
  EXPECT_THAT(command(words).output, HasSubstr("far.h starts as UTF-16 does, but is damaged"));
}

TEST(SavedFiles, OtherTracesOfSlidesAreNamed) {
  const std::vector<std::pair<std::string_view, std::string>> rows = {{"int o\uFB00set;", "a ligature"},
                                                                      {"\uF0B7 int n;", "a slide's font (U+F0B7)"},
                                                                      {"\x1A", "a control character (U+001A)"}};
  for (const auto& [line, words] : rows)
    EXPECT_THAT(syntax::lookalikes_in_code({line}).at(0).problem, HasSubstr(words));
  EXPECT_THAT(syntax::lookalikes_in_code({"\tint n;\f"}), IsEmpty());
  const Scratch folder;
  EXPECT_THAT(
      command({"run", folder.write("a.cu", "__global__ void k() {}\nint main() { k< < <1, 1> > >(); }")}).output,
      HasSubstr("Type `<<<` and `>>>` without any"));
}

TEST(SavedFiles, AKernelKeepsItsLinesUnderAnyHomeFolder) {
  const Scratch folder;
  folder.write("size.h", "const int size = 32;\n");
  const toolchain::ToolResult result =
      toolchain::run_tool({installation().prefix / "bin/warpstep", "run", folder.write("a.cu", overrun), "--device=sim",
                           "--record=a.warpstep"},
                          {folder.path(), {{"XDG_CACHE_HOME", folder.path() / "José d'Été, 李"}}});
  EXPECT_THAT(result.output, HasSubstr("a.cu:5: error"));
  EXPECT_THAT(tour_of_launches(recording::load(folder.path() / "a.warpstep")),
              ::testing::ContainsRegex("\nfill 0 [1-9]"));
}

TEST(SavedFiles, APastedCharacterIsNamedAtItsLine) {
  const Scratch folder;
  folder.write("a.cu", "#include <cstdio>\nint main() {  // “fine”\n  int\u00A0n = 3 – 1;\n  printf(“%d”, n);\n}\n");
  const nlohmann::json report = report_in(folder, "a.cu");
  EXPECT_EQ(report["status"], 2);
  EXPECT_EQ(report["/compiler/0/line"], 3);
  EXPECT_EQ(report["/compiler/0/message"], "column 6 has a no-break space (U+00A0)");
  EXPECT_EQ(report["/compiler/1/message"], "column 10 has a curly quote, “ (U+201C)");

  const auto problem = [](std::string_view line) {
    const auto found = syntax::lookalikes_in_code({line});
    return found.empty() ? "" : found[0].problem + " " + found[0].fix;
  };
  EXPECT_EQ(problem("puts(\"“a” – b\"); /* – */ int größe;"), "");
  EXPECT_THAT(problem("puts(\"a”);"), HasSubstr("column 8 has a curly quote, ” (U+201D) Type `\"`"));
  EXPECT_THAT(problem("puts(\x93x\x94);"), HasSubstr("a byte that is not UTF-8"));
  EXPECT_THAT(problem("f()；"), HasSubstr("Type `;`"));
  EXPECT_THAT(problem("in\u200Bt i;"), HasSubstr("an invisible character (U+200B) Delete it."));
}

TEST(SavedFiles, WhatIsNoTextIsRefusedWithTheCause) {
  const Scratch folder;
  const auto refusal = [&](const std::string& bytes, const std::string& option = "--device=sim") {
    const toolchain::ToolResult result = command({"run", folder.write("a.cu", bytes), option});
    EXPECT_EQ(result.status, 2);
    return result.output;
  };
  EXPECT_THAT(refusal(as_notepad("int main() {}") + "x"), HasSubstr("is damaged or cut short"));
  EXPECT_THAT(refusal(as_notepad("int main() {}").substr(2)), HasSubstr("save it as UTF-8"));
  EXPECT_THAT(refusal(std::string(2 << 20, ' '), "--max-source=1"),
              HasSubstr("limit of 1 MiB, which --max-source raises"));
  EXPECT_THAT(refusal("", "--max-memory=lots"), HasSubstr("takes a whole number of MiB"));
}

TEST(SavedFiles, ALessonIsReadInEachForm) {
  const Scratch folder;
  folder.write("a.cu", "");
  const std::string form =
      "format = 2  # \xE9\ntitle = \"Caf@\"\ngoal = \"\"\"\na\n\\\n@\"\"\"\n[[program]]\n\tid = \"a\"\nlabel = "
      "\"A\"\nfile = \"a.cu\"";
  const std::string latin = with_all(form, "@", "\xE9");
  const std::string utf8 = with_all(form, "@", "é");
  for (const std::string& text : {utf8, as_notepad(latin), "\xEF\xBB\xBF" + with_all(utf8, "\n", "\r\n")}) {
    folder.write("lesson.toml", text);
    const course::Lesson lesson = course::load_lesson(folder.path());
    EXPECT_EQ(lesson.title + lesson.goal, "Caféa\né");
    EXPECT_EQ(lesson.variants.at(0).line, 7);
  }
  folder.write("lesson.toml", with_all(utf8, "\"A\"", "\"\xE9\""));
  EXPECT_THAT(command({"lessons", folder.path()}).output,
              HasSubstr("lesson.toml:9: this text has a byte that is not UTF-8"));
  folder.write("lesson.toml", "format = 2\ntitle = “A”\n");
  EXPECT_THAT(command({"lessons", folder.path()}).output, HasSubstr("lesson.toml:2: column 9 has a curly quote"));
  folder.write("lesson.toml", "format = 2\ntitle = \"A”\n");
  EXPECT_THAT(command({"lessons", folder.path()}).output, HasSubstr("lesson.toml:2: column 11 has a curly quote"));
  folder.write("lesson.toml", "format = 2\n[[=program]]\n");
  EXPECT_THAT(command({"lessons", folder.path()}).output, HasSubstr("lesson.toml:2: "));
}

}  // namespace warpstep::testing
