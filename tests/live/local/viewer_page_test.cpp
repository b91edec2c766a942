#include "live/local/viewer_page.h"

#include "support/basics.h"

namespace warpstep::testing {

TEST(ViewerPage, ABuildTreeMakesItWhenAskedAndTellsHowFarThatIs) {
  const Scratch scratch;
  const toolchain::Installation tree{scratch.path()};
  const auto script = scratch.path() / "lib/warpstep/build-viewer";
  const auto write_script = [&](const std::string& body) {
    replace_file(script, "#!/bin/sh\n" + body);
    permissions(script, std::filesystem::perms::owner_all);
  };
  std::vector<std::string> told;
  const auto tell = [&](const std::string& text) { told.push_back(text); };
  replace_file(tree.share("viewer") / "viewer.html", "stale");

  write_script("echo '==> Building'; echo '[step 1 of 9] a.o'; echo other; printf new > " +
               (tree.share("viewer") / "viewer.html").string());
  EXPECT_EQ(local::load_viewer(tree, tell), "new");
  EXPECT_THAT(told, ElementsAre(::testing::EndsWith(": Building"), ::testing::EndsWith(": step 1 of 9")));

  write_script("echo noise; echo 'error: no network' >&2; exit 2");
  EXPECT_THAT([&] { local::load_viewer(tree, tell); },
              ::testing::ThrowsMessage<UserError>(HasSubstr("(error: no network)")));
  remove(script);
  EXPECT_EQ(local::load_viewer(tree, tell), "new");
}

}  // namespace warpstep::testing
