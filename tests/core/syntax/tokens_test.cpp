#include "core/syntax/tokens.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <magic_enum/magic_enum.hpp>

namespace warpstep::syntax {
namespace {

std::string tokens_on(const Highlighter& code, std::size_t line) {
  std::string all;
  for (const Token& token : code.line(line))
    all += std::string(all.empty() ? "" : " ") + std::string(magic_enum::enum_name(token.kind)) + ":" +
           std::string(token.text);
  return all;
}

TEST(Highlighter, TellsTheKindsApart) {
  const Highlighter code("\xEF\xBB\xBF#define N 0x10 // caf\xE9\r\nfloat x;\r\nk << <1, N >> > (\"//\");");
  EXPECT_EQ(tokens_on(code, 0), "directive:#define word:N number:0x10 comment:// caf\xE9");
  EXPECT_EQ(tokens_on(code, 1), "keyword:float word:x symbol:;");
  EXPECT_EQ(tokens_on(code, 2),
            "word:k cuda_word:<< < number:1 symbol:, word:N cuda_word:>> > symbol:( text:\"//\" symbol:) symbol:;");
  EXPECT_EQ(tokens_on(code, 3), "");
}

TEST(Highlighter, FollowsACommentThatIsOpenedAndClosedFarAbove) {
  const std::string rest = std::string(300, '\n') + "int x;\n";
  Highlighter code("puts(\"/*\"); //*****" + rest);
  EXPECT_EQ(tokens_on(code, 300), "keyword:int word:x symbol:;");
  code.set_text("/* open" + rest);
  EXPECT_EQ(tokens_on(code, 300), "comment:int x;");
  code.set_text("/* open */" + rest);
  EXPECT_EQ(tokens_on(code, 300), "keyword:int word:x symbol:;");
}

TEST(Highlighter, CoversAllButWhiteSpaceOfAnyText) {
  std::string large;
  for (std::uint32_t state = 1; large.size() < (8U << 20U); state = state * 1664525 + 1013904223)
    large += std::string_view("(){}<>\"'\\#/*;, \n\nab1\xFF\0", 22)[(state >> 16U) % 22];
  for (const std::string& text : {large, std::string(1U << 20U, '('), std::string("x = \"open\n} } else")}) {
    const Highlighter code(text);
    for (const std::size_t line : {std::size_t{0}, code.line_count() / 2, code.line_count() - 1}) {
      std::string joined;
      for (const Token& token : code.line(line)) joined += token.text;
      std::string whole(code.line_text(line));
      std::erase(joined, ' ');
      std::erase(whole, ' ');
      EXPECT_EQ(joined, whole);
    }
  }
}

TEST(StandardInput, IsReadByCodeAndNotByComments) {
  EXPECT_TRUE(reads_standard_input({.files = {{.text = "int a;"}, {.text = "void f() { std::cin >> a; }"}}}));
  EXPECT_FALSE(reads_standard_input({.files = {{.text = "/*\nscanf\n*/ int spacing = puts(\"stdin\");"}}}));
}

}  // namespace
}  // namespace warpstep::syntax
