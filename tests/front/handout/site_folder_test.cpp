#include "front/handout/site_folder.h"

#include "support/basics.h"

namespace warpstep::testing {

TEST(SiteFolder, ReplacesTheFilesOfVersion1AndNoOthers) {
  const Scratch scratch;
  const auto outside = scratch.write("kept.txt", "mine");
  const auto folder = scratch.path() / "site";
  replace_file(folder / "warpstep-site.txt", read_file(data_path("formats/site-1.txt")) + "../kept.txt\r\n");
  for (const char* name :
       {"index.html", "notebooks/first-kernel.ipynb", "notebooks/mine.ipynb", "runs/0f456563fc41ab91.js"})
    replace_file(folder / name, "old");

  cli::SiteFolder site(folder);
  site.add("notebooks/first-kernel.ipynb", "new");
  EXPECT_THROW(site.add("notebooks/mine.ipynb", "new"), UserError);
  EXPECT_EQ(read_file(folder / "index.html"), "old");
  site.finish("new");
  EXPECT_EQ(read_file(folder / "index.html"), "new");
  EXPECT_EQ(read_file(folder / "notebooks/first-kernel.ipynb"), "new");
  EXPECT_EQ(read_file(folder / "notebooks/mine.ipynb"), "old");
  EXPECT_FALSE(exists(folder / "runs/0f456563fc41ab91.js"));
  EXPECT_EQ(read_file(outside), "mine");
  EXPECT_THAT(read_file(folder / "warpstep-site.txt"), Not(HasSubstr("mine")));

  replace_file(folder / "warpstep-site.txt", "format 2\n");
  EXPECT_THROW(cli::SiteFolder{folder}, UserError);
}

}  // namespace warpstep::testing
