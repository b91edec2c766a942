// Whatever two texts are, their diff holds both.
#include "core/course/diff.h"
#include "support/basics.h"
#include "support/properties.h"

namespace warpstep::testing {

namespace {

/// `lines` gives the length of each text.
void expect_every_line_kept(const std::function<std::size_t()>& lines) {
  const std::array<std::string, 6> stock = {"", "}", "x = y + 1;", "x = y + 2;", "/* é", "f(\"a b\"); */"};
  std::array<std::string, 2> texts;
  for (std::string& text : texts) {
    for (std::size_t left = lines(); left > 0; --left) text += pick_from(stock) + "\n";
  }
  std::array<std::string, 2> rebuilt;
  for (const course::DiffRow& row : course::diff(texts[0], texts[1])) {
    if (row.before) rebuilt[0] += row.before->text + "\n";
    if (row.after) rebuilt[1] += row.after->text + "\n";
  }
  EXPECT_EQ(rebuilt, texts);
}

}  // namespace

TEST(Diff, KeepsEveryLineOfBothInOrder) {
  for_all(200, [] { expect_every_line_kept([] { return pick(12); }); });
}

TEST(Diff, KeepsEveryLineOfTextsThatAreTooLongToAlign) {
  for_all(1, [] { expect_every_line_kept([] { return 2500; }); });
}

}  // namespace warpstep::testing
