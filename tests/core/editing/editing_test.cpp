// The text that is edited, and how it is kept.
#include <fmt/ranges.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <semaphore>

#include "core/editing/browsing.h"
#include "core/editing/document.h"
#include "core/editing/typed_words.h"
#include "core/text/encoding.h"
#include "live/os/descriptor.h"
#include "support/basics.h"
#include "support/full_disk.h"
#include "support/properties.h"

namespace warpstep::testing {
namespace {

namespace fs = std::filesystem;
using editing::Anchor;
using editing::Document;
using editing::Motion;
using editing::TextBuffer;

void type(TextBuffer& buffer, std::string_view keys) {
  while (!keys.empty()) {
    const std::string_view key = keys.substr(0, text::character_size(keys));
    key == "\n" ? buffer.break_line() : key == "\b" ? buffer.erase(Motion::left) : buffer.type(key);
    keys.remove_prefix(key.size());
  }
}

TEST(TextBuffer, TypingIndentsAsTheFileDoes) {
  TextBuffer buffer("void f() {\n  g();\n}\n");
  buffer.move(Motion::end);
  type(buffer, "void h(int a,\n       int b) {  // {\nif (a) {\nputs(\"}\");\n\n}\n}\n");
  EXPECT_EQ(buffer.text(),
            "void f() {\n  g();\n}\nvoid h(int a,\n       int b) {  // {\n  if (a) {\n    puts(\"}\");\n\n  }\n}\n");

  TextBuffer tabs("{\n\tx;\n}\nif (a) {}");
  tabs.move(Motion::end);
  tabs.move(Motion::left);
  type(tabs, "\ny;");
  EXPECT_EQ(tabs.text(), "{\n\tx;\n}\nif (a) {\n\ty;\n}");
}

TEST(TextBuffer, SelectedLinesAreIndentedAndCommented) {
  TextBuffer buffer("a\n\n  b\nc\n");
  buffer.select(0, buffer.start_of(3));
  buffer.indent();
  EXPECT_EQ(buffer.text(), "  a\n\n    b\nc\n");
  buffer.toggle_comment();
  EXPECT_EQ(buffer.part(buffer.selection()), "  // a\n\n  //   b\n");
  buffer.toggle_comment();
  buffer.unindent();
  buffer.unindent();
  EXPECT_EQ(buffer.text(), "a\n\nb\nc\n");
}

TEST(TextBuffer, TheMarkTheEndingsAndStrayBytesAreKept) {
  TextBuffer buffer("\xEF\xBB\xBF\té\xFF\r\nb\nc\r\n");
  type(buffer, "\b");
  buffer.move(Motion::line_end);
  EXPECT_EQ(buffer.column_at(buffer.cursor()), 6);
  buffer.paste("1\n2\r3");
  buffer.move(Motion::right);
  type(buffer, "\b");
  EXPECT_EQ(buffer.text(),
            "\xEF\xBB\xBF\té\xFF"
            "1\r\n2\r\n3b\nc\r\n");
}

TEST(TextBuffer, MovesGoByWordsAndKeepTheirColumn) {
  TextBuffer buffer("  naïve_x->y = 1;\nz\n  long enough line");
  buffer.move(Motion::line_start);
  buffer.move(Motion::word_right, Anchor::stays);
  EXPECT_EQ(buffer.part(buffer.selection()), "naïve_x");
  EXPECT_EQ(buffer.part(buffer.word_at(5)), "naïve_x");
  buffer.move_down(1);
  buffer.move_down(1);
  EXPECT_EQ(buffer.column_at(buffer.cursor()), 9);
  buffer.erase(Motion::word_left);
  EXPECT_EQ(buffer.line(2), "  long ough line");
}

TEST(TextBuffer, UndoTakesBackAWordOrARunOfErasing) {
  TextBuffer buffer;
  type(buffer, "int count\nxyz\b\b");
  std::vector<std::string> states;
  while (buffer.undo()) states.push_back(buffer.text());
  EXPECT_THAT(states, ElementsAre("int count\nxyz", "int count\n", "int count", "int", ""));
}

TEST(TextBuffer, ALineKeepsItsNumberAsItMoves) {
  TextBuffer buffer("new\none\n  two\nthree\n");
  buffer.number_lines("one\n  two\nthree\n");
  EXPECT_EQ(buffer.line_numbered(2), 2);
  buffer.go_to_line(2);
  type(buffer, "\n");
  EXPECT_EQ(buffer.line_numbered(2), 3);
  buffer.move(Motion::line_end);
  type(buffer, ";\nmore");
  EXPECT_EQ(buffer.line_numbered(2), 3);
  buffer.select(buffer.start_of(2), buffer.start_of(5));
  buffer.erase(Motion::left);
  EXPECT_EQ(buffer.line_numbered(2), std::nullopt);
  EXPECT_EQ(buffer.line_numbered(3), 2);
  buffer.undo();
  EXPECT_EQ(buffer.line_numbered(2), 3);
  EXPECT_EQ(buffer.line_numbered(3), 5);
}

TEST(TextBuffer, UndoingAllRestoresAndRedoingAllRepeats) {
  const std::vector<std::string> pieces = {"a", "b", " ",  "\t",   "{",    "}",  "(",  ")",    ";",           "/",
                                           "é", "€", "😀", "\xC3", "\xA9", "\n", "\r", "\r\n", "\xEF\xBB\xBF"};
  for_all(150, [&] {
    const auto some_text = [&] {
      std::string text;
      for (auto count = pick(24); count > 0; --count) text += pieces[pick(pieces.size())];
      return text;
    };
    const std::string first = some_text();
    TextBuffer buffer(first);
    buffer.number_lines(first);
    std::set<std::string> seen = {first};
    for (int step = 0; step < 120; ++step) {
      const auto motion = static_cast<Motion>(pick(8));
      const auto anchor = static_cast<Anchor>(pick(2));
      switch (pick(16)) {
        case 0: buffer.select(pick(80), pick(80)); break;
        case 1: buffer.move(motion, anchor); break;
        case 2: buffer.move_down(static_cast<int>(pick(5)) - 2, anchor); break;
        case 3: buffer.paste(some_text()); break;
        case 4: buffer.break_line(); break;
        case 5: buffer.erase(motion); break;
        case 6:
        case 7: buffer.erase(static_cast<Motion>(pick(2))); break;
        case 8: pick(2) == 0 ? buffer.indent() : buffer.unindent(); break;
        case 9: pick(4) == 0 ? buffer.replace_all(some_text()) : buffer.toggle_comment(); break;
        case 10: pick(2) == 0 ? buffer.undo() : buffer.redo(); break;
        default: buffer.type(pieces[pick(15)]);
      }
      seen.insert(buffer.text());
      const std::size_t line = buffer.line_at(buffer.cursor());
      ASSERT_EQ(buffer.place_at(line, static_cast<double>(buffer.column_at(buffer.cursor()))), buffer.cursor());
    }
    const std::string last = buffer.text();
    int undone = 0;
    for (; buffer.undo(); ++undone) ASSERT_TRUE(seen.contains(buffer.text()));
    ASSERT_EQ(buffer.text(), first);
    for (std::size_t i = 0; i < buffer.line_count(); ++i) ASSERT_EQ(buffer.line_numbered(static_cast<int>(i) + 1), i);
    while (undone-- > 0) ASSERT_TRUE(buffer.redo());
    ASSERT_EQ(buffer.text(), last);
  });
}

class Saving : public ::testing::Test {
 protected:
  Document open(const Document::Place& place) {
    return {drafts, place, [this] { woken.release(); }};
  }
  /// Returns once the background has done so.
  void autosave(Document& document) {
    document.update();
    woken.acquire();
  }
  static std::string told(Document& document) { return fmt::to_string(fmt::join(document.take_notices(), "\n")); }
  /// The text of the file whose path is in the notice.
  static std::string named_in(const std::string& notice) {
    const std::size_t start = notice.rfind("`/") + 1;
    return start == 0 ? "no file is named in: " + notice
                      : read_file(notice.substr(start, notice.find('`', start) - start));
  }

  Scratch folder;
  editing::Drafts drafts{folder.path() / "data"};
  fs::path original = folder.write("main.cu", "lesson\n");
  Document::Place lesson{drafts.copy_of("key", original), original};
  Document::Place own{folder.write("own.cu", "own\n")};
  std::counting_semaphore<> woken{0};
};

TEST_F(Saving, ALessonsFileIsCopiedAndAResetKeepsABackup) {
  open(lesson).buffer().paste("my ");
  EXPECT_EQ(read_file(folder.path() / "data/edits/1/lessons/key/main.cu"), "my lesson\n");
  EXPECT_EQ(read_file(original), "lesson\n");

  Document document = open(lesson);
  EXPECT_TRUE(document.differs_from_start());
  document.reset();
  EXPECT_EQ(named_in(told(document)), "my lesson\n");
  EXPECT_EQ(open(lesson).text(), "lesson\n");
  document.buffer().undo();
  autosave(document);
  EXPECT_EQ(open(lesson).text(), "my lesson\n");
}

TEST_F(Saving, TheLearnersOwnFileWaitsForASaveAndItsDraftComesBack) {
  open(own).buffer().paste("my ");
  EXPECT_EQ(read_file(own.file), "own\n");
  {
    Document document = open(own);
    EXPECT_EQ(document.text(), "my own\n");
    EXPECT_THAT(told(document), HasSubstr("unsaved edits to `own.cu` are back"));
    EXPECT_EQ(open(own).text(), "own\n") << "A second window takes no draft that is in use.";
    EXPECT_TRUE(document.save());
    EXPECT_EQ(read_file(own.file), "my own\n");
    EXPECT_TRUE(fs::is_empty(folder.path() / "data/edits/1/unsaved"));
    document.buffer().paste("very ");
  }
  write_file(own.file, "changed while closed\n");
  Document document = open(own);
  EXPECT_EQ(document.text(), "changed while closed\n");
  EXPECT_EQ(named_in(told(document)), "very my own\n");
}

TEST_F(Saving, AKillLosesNothingThatWasKept) {
  const std::string line = std::string(50'000, 'x') + "\n";
  for (const Document::Place& place : {lesson, own}) {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    const Descriptor reports(ends[0]);
    const pid_t child = fork();
    if (child == 0) {
      for (Document document = open(place);;) {
        document.buffer().paste(line);
        document.keep();
        if (write(ends[1], "+", 1) != 1) _exit(1);
      }
    }
    close(ends[1]);
    std::size_t kept = 0;
    for (char byte = 0; read(reports.get(), &byte, 1) == 1;) {
      if (++kept == 5) kill(child, SIGKILL);
    }
    waitpid(child, nullptr, 0);
    const std::string text = open(place).text();
    EXPECT_GE(text.size() / line.size(), std::max<std::size_t>(kept, 5));
    EXPECT_EQ(text.substr(text.size() / line.size() * line.size()), place.original.empty() ? "own\n" : "lesson\n");
  }
}

TEST_F(Saving, AFullDiskKeepsTheFileAndTheTextAndSaysSo) {
  for (const Document::Place& place : {lesson, own}) {
    Document document = open(place);
    document.buffer().paste("saved ");
    document.save();
    const std::string saved = document.text();
    document.buffer().paste("and typed ");
    const std::string typed = document.text();
    bool is_saved = true;
    {
      const FullDisk full;
      is_saved = document.save();
      document.replace("needs a backup first");
    }
    EXPECT_FALSE(is_saved);
    EXPECT_THAT(told(document), AllOf(HasSubstr("Not saved"), HasSubstr("File too large"), HasSubstr("no backup")));
    EXPECT_EQ(read_file(place.file), saved);
    EXPECT_EQ(document.text(), typed);
    EXPECT_TRUE(document.save());
    EXPECT_EQ(read_file(place.file), typed);
    EXPECT_EQ(document.problem(), "");
  }
}

TEST_F(Saving, TwoWindowsNeverOverwriteEachOther) {
  for (const Document::Place& place : {lesson, own}) {
    Document first = open(place);
    Document second = open(place);
    first.buffer().paste("first ");
    second.buffer().paste("second ");
    const std::string lost = second.text();
    first.save();
    second.save();
    EXPECT_EQ(read_file(place.file), first.text());
    EXPECT_EQ(second.text(), first.text());
    EXPECT_EQ(named_in(told(second)), lost);

    // Having seen the other version, the learner may choose their own. A window with no edits just follows.
    second.buffer().undo();
    second.save();
    first.suspect_change();
    EXPECT_TRUE(first.update());
    EXPECT_EQ(first.text(), lost);
    EXPECT_EQ(told(first), "");

    // One that closes without having noticed is heard of the next time.
    first.buffer().replace_all("saved");
    {
      Document third = open(place);
      first.save();
      third.buffer().replace_all("closed");
    }
    Document next = open(place);
    EXPECT_EQ(next.text(), "saved");
    EXPECT_EQ(named_in(told(next)), "closed");
  }
}

TEST_F(Saving, WhatIsDamagedIsSetAsideAndWhatIsNewerIsLeftAlone) {
  const std::string zeros(9, '\0');
  replace_file(lesson.file, zeros);
  Document copy = open(lesson);
  EXPECT_EQ(copy.text(), "lesson\n");
  EXPECT_EQ(named_in(told(copy)), zeros);

  const fs::path unsaved = folder.path() / "data/edits/1/unsaved";
  replace_file(unsaved, "in the way");
  {
    Document document = open(own);
    EXPECT_EQ(named_in(told(document)), "in the way");
    document.buffer().paste("my ");
  }
  const fs::path draft = fs::directory_iterator(fs::directory_iterator(unsaved)->path())->path() / "draft";
  const std::string whole = read_file(draft);
  for (const std::string& text : {whole.substr(0, whole.size() - 2), std::string("warpstep-draft 2\nnew")}) {
    write_file(draft, text);
    Document document = open(own);
    EXPECT_EQ(document.text(), "own\n");
    EXPECT_EQ(named_in(told(document)), text);
    EXPECT_EQ(fs::exists(draft), text.ends_with("new"));
  }
  replace_file(folder.path() / "data/edits/2/anything", "");
  EXPECT_THAT(drafts.survey(), ElementsAre(AllOf(HasSubstr("newer Warpstep"), HasSubstr("edits/2"))));
}

TEST_F(Saving, TheFirstFormatStillOpens) {
  fs::copy(data_path("formats/edits-1"), folder.path() / "data", fs::copy_options::recursive);
  EXPECT_THAT(drafts.survey(), IsEmpty());
  EXPECT_EQ(open({drafts.copy_of("sample", original), original}).text(), "int main() { return 1; }\n");
  const Document scratch = open({drafts.scratch(), {}, "blank"});
  EXPECT_EQ(scratch.saved_text(), "int main() { return 2; }\n");
  EXPECT_EQ(scratch.text(), "int main() { return 3; }\n");
}

TEST(TypedWords, ArgumentsAreSplitWithQuotesAndNothingIsExpanded) {
  const std::vector<std::string> words =
      editing::split_words(R"( 64 "two words" it\'s '' -D'a "b"' $HOME *.cu "c:\d\"" )");
  EXPECT_THAT(words, ElementsAre("64", "two words", "it's", "", "-Da \"b\"", "$HOME", "*.cu", "c:\\d\""));
  EXPECT_EQ(editing::split_words(editing::join_words(words)), words);
  EXPECT_THROW(editing::split_words("a 'b"), UserError);
}

TEST(TypedWords, APathMayBePastedInAnyUsualForm) {
  const Scratch folder;
  const fs::path file = folder.write("my file.cu", "");
  const std::string base = folder.path();
  for (const std::string& text : {std::string("my file.cu"), std::string("my\\ file.cu "), " '" + file.string() + "' ",
                                  "file://" + base + "/my%20file.cu"})
    EXPECT_EQ(editing::typed_path(text, base), file) << text;
  const fs::path odd = folder.write("it's 'odd.cu", "");
  EXPECT_EQ(editing::typed_path("it's 'odd.cu", base), odd);
  EXPECT_EQ(editing::typed_path("~/a.cu", base), environment("HOME") + "/a.cu");
}

TEST(Browsing, AFolderOffersWhatCanBeOpened) {
  using Kind = editing::FolderEntry::Kind;
  const Scratch folder;
  for (const char* name : {"B.cu", "a.warpstep", "notes.txt", ".hidden.cu", "work/x", "unit/lesson.toml"})
    replace_file(folder.path() / name, "");
  const auto offered = [&](std::string_view typed) {
    std::vector<std::pair<std::string, Kind>> found;
    for (const auto& [name, kind] : editing::matching(editing::list_folder(folder.path()), typed))
      found.emplace_back(name, kind);
    return found;
  };
  using ::testing::Pair;
  EXPECT_THAT(offered(""), ElementsAre(Pair("unit", Kind::lesson), Pair("work", Kind::folder),
                                       Pair("a.warpstep", Kind::recording), Pair("B.cu", Kind::source)));
  EXPECT_THAT(offered("b"), ElementsAre(Pair("B.cu", Kind::source)));
  EXPECT_THAT(offered("."), ElementsAre(Pair(".hidden.cu", Kind::source)));
  EXPECT_THROW(editing::list_folder(folder.path() / "none"), UserError);
  EXPECT_THROW(editing::kind_of("/dev/null"), UserError);
}

}  // namespace
}  // namespace warpstep::testing
