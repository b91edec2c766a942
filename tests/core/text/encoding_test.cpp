// Bytes to text and back.
#include "core/text/encoding.h"
#include "core/editing/document.h"
#include "core/text/saved_forms.h"
#include "support/basics.h"
#include "support/properties.h"

namespace warpstep::testing {

TEST(Encoding, StrayReturnsEndLinesAsTheyDoForTheCompiler) {
  EXPECT_EQ(text::decode("a\rb\r\nc\r\r\nd\r\re\n\r", "a.cu"), "a\nb\r\nc\r\nd\n\ne\n\n");
}

TEST(Encoding, TextIsShownInColumnsOfCharacters) {
  EXPECT_EQ(text::for_display("\xE9é\tx\t\t"), "\uFFFDé  x       ");
  EXPECT_EQ(text::character_count("“é”"), 3);
  EXPECT_EQ(text::cut("a€b", 3), "a");
  EXPECT_EQ(text::cut("a€b", 4), "a€");
}

TEST(Encoding, OnlyAWholeValidCharacterHasACodePoint) {
  EXPECT_EQ(text::code_point("😀a"), U'😀');
  EXPECT_EQ(text::character_size("😀a"), 4);
  for (const char* invalid : {"\xC0\xAF", "\xED\xA0\x80", "\xE2\x82", "\x80", "\xF4\x90\x80\x80"}) {
    EXPECT_EQ(text::code_point(invalid), std::nullopt);
    EXPECT_EQ(text::character_size(invalid), 1);
  }
}

TEST(Encoding, AnEditKeepsEveryOtherByteOfTheFile) {
  const Scratch folder;
  for_all(60, [&] {
    std::string first;
    for (std::size_t left = pick(20); left > 0; --left)
      first += pick_from(std::array{"a", "\t", "\n", "\xE9", "\x93", "é"});
    const std::size_t form = pick(4);
    const auto saved = [&](const std::string& text) {
      return form == 0 ? text : form == 1 ? "\uFEFF" + with_all(text, "\n", "\r\n") : as_notepad(text, form == 3);
    };
    const std::filesystem::path file = folder.write("a.cu", saved(first));
    editing::Document document(editing::Drafts(folder.path() / "data"), {file}, [] {});
    document.buffer().move(editing::Motion::end);
    document.buffer().type("z");
    ASSERT_TRUE(document.save());
    EXPECT_EQ(read_file(file), saved(first + "z"));
  });
}

TEST(Encoding, Utf16BecomesUtf8AndGivesWayToAByteThatItCannotHold) {
  const Scratch folder;
  const std::filesystem::path file = folder.write("a.cu", as_notepad("\xE9"));
  EXPECT_EQ(text::read(file), "é");
  text::replace(file, "😀");
  EXPECT_EQ(read_file(file), std::string("\xFF\xFE\x3D\xD8\0\xDE", 6));
  text::replace(file, "\xE9");
  EXPECT_EQ(read_file(file), "\xE9");
}

}  // namespace warpstep::testing
