// The marks in prose.
#include <gtest/gtest.h>

#include "core/text/markup.h"

namespace warpstep::testing {

TEST(Markup, CodeKeepsItsStarsAndAnOpenMarkEndsWithItsParagraph) {
  std::string read;
  for (const text::Paragraph& paragraph : text::read_markup("a `float**` **b `c`**\n\n\n\n`d\n\ne")) {
    for (const text::Span& span : paragraph)
      read += "[" + std::string(span.is_bold ? "B:" : "") + (span.is_code ? "C:" : "") + std::string(span.text) + "]";
    read += "/";
  }
  EXPECT_EQ(read, "[a ][C:float**][ ][B:b ][B:C:c]/[C:d]/[e]/");
  EXPECT_EQ(text::plain("**One**\n`two`\n\nthree"), "One two three");
  EXPECT_TRUE(text::read_markup("****").empty());
}

}  // namespace warpstep::testing
