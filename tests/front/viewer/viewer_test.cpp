// The window without the live wing.
#include "support/display.h"

namespace warpstep::testing {

TEST(Viewer, HasNothingOfALiveRunInIt) {
  const std::string viewer = read_file(installation().prefix / "bin/warpstep_viewer");
  const std::string desktop = read_file(installation().prefix / "bin/warpstep");
  // Names of symbols and of libraries.
  for (const char* name :
       {"ptrace", "libdw.so", "libcuda.so", "inotify_init", "8warpstep9toolchain", "8warpstep7stepper"}) {
    EXPECT_NE(desktop.find(name), std::string::npos) << name;
    EXPECT_EQ(viewer.find(name), std::string::npos) << name;
  }
}

TEST(Viewer, DrawsARecording) {
  const Display display;
  const Scratch scratch;
  const auto picture = scratch.path() / "last.png";
  const std::string viewer = installation().prefix / "bin/warpstep_viewer";
  const toolchain::ToolResult result =
      toolchain::run_tool({viewer, data_path("formats/recording-1.warpstep"), picture});
  ASSERT_EQ(result.status, 0) << result.output;
  EXPECT_EQ(read_file(picture).substr(1, 3), "PNG");
  EXPECT_THAT(toolchain::run_tool({viewer, scratch.write("main.cu", "")}).output, HasSubstr("only recordings"));
}

}  // namespace warpstep::testing
