// What a sandbox shows of the file system.
#include <fmt/ranges.h>

#include "live/sandbox/file_view.h"
#include "support/basics.h"

namespace warpstep::testing {

namespace fs = std::filesystem;

TEST(FileView, ShowsAPrefixsToolsThroughLinksAndCoversSecretsAmongThem) {
  const Scratch scratch;
  for (const char* file : {"home/bin/g++", "home/bin/answer.cu", "home/lib/class/a.cu", "home/marks/all.csv"})
    scratch.write(file, "");
  const fs::path root = canonical(scratch.path());
  fs::create_symlink("home", root / "link");
  toolchain::FileView view;
  view.show_tools(root / "link");
  view.show(root / "link/bin/g++");
  for (const char* secret : {"home", "home/bin", "home/bin/answer.cu", "link/lib/class", "home/lib/class/a.cu"})
    view.hide(root / secret);
  EXPECT_EQ(
      fmt::to_string(fmt::join(view.options(), " ")),
      fmt::format("--ro-bind {0}/home/bin {0}/home/bin --ro-bind {0}/home/lib {0}/home/lib --symlink home {0}/link "
                  "--ro-bind /dev/null {0}/home/bin/answer.cu "
                  "--tmpfs {0}/home/lib/class --remount-ro {0}/home/lib/class",
                  root.string()));
}

}  // namespace warpstep::testing
