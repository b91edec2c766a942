// The set-up script, on a machine with no conda of any kind. A script stands in for micromamba.
#include "support/programs.h"

namespace warpstep::testing {
namespace {

namespace fs = std::filesystem;

toolchain::ToolResult install(const Scratch& clone, const std::string& address) {
  const fs::path project = canonical(installation().share("tests")).parent_path();
  clone.write("third_party/setup.sh", read_file(project / "third_party/setup.sh"));
  clone.write("environment.yml", "channels:\n  - conda-forge\ndependencies:\n  - cmake=4  # Why.\n  - fmt\n");
  create_directories(clone.path() / "bin");
  for (const char* tool : {"chmod", "cp", "dirname", "mkdir", "mv", "rm", "sed"}) {
    std::error_code exists_already;
    create_symlink(fs::path(fs::exists(fs::path("/usr/bin") / tool) ? "/usr/bin" : "/bin") / tool,
                   clone.path() / "bin" / tool, exists_already);
  }
  return toolchain::run_tool(
      {"/bin/bash", "-euc", "source third_party/setup.sh; install_environment tools environment.yml extra"},
      {clone.path(), {{"PATH", clone.path() / "bin"}, {"WARPSTEP_MICROMAMBA_URL", address}}});
}

}  // namespace

TEST(SetUpScript, FetchesMicromambaAndInstallsOnce) {
  const Scratch clone;
  const std::string address =
      "file://" +
      clone.write("release", "#!/bin/sh\n[ \"$1\" = create ] || exit 0\nmkdir -p \"$4\"\necho \"$@\"\n").string();
  const auto first = install(clone, address);
  EXPECT_EQ(first.status, 0);
  EXPECT_THAT(first.output, HasSubstr("Fetching micromamba"));
  EXPECT_THAT(first.output, HasSubstr("--override-channels --channel conda-forge cmake=4 fmt extra\n"));
  EXPECT_EQ(install(clone, address).output, "");
}

TEST(SetUpScript, RefusesADownloadThatIsNoProgram) {
  const Scratch clone;
  const auto result =
      install(clone, "file://" + clone.write("release", "<html>Sign in to the network</html>\n").string());
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.output, HasSubstr("is not a micromamba program"));
}

}  // namespace warpstep::testing
