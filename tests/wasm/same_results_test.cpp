// The viewer for browsers must give the desktop's results, bit for bit. Its code runs under node here.
#include "support/programs.h"
#include "wasm/digests.h"

namespace warpstep::testing {
namespace {

std::string output_of_node(std::vector<std::string> arguments) {
  const std::filesystem::path build = installation().prefix;
  const std::filesystem::path program = build / "web/bin/warpstep_node.js";
  if (!exists(program)) throw std::runtime_error("Build it first: third_party/build-viewer warpstep_node");
  arguments.insert(arguments.begin(), {build / "deps/web/bin/node", program});
  return toolchain::run_tool(arguments).output;
}

/// Returns the lines that both builds must give, and what the program printed.
std::pair<std::string, std::string> compare_replays(const std::string& program, std::uint32_t stride = 1) {
  const Scratch scratch;
  const std::filesystem::path file = scratch.path() / "run.warpstep";
  const std::string printed =
      command({"run", data_path("programs/" + program + ".cu"), "--device=sim", "--record", file}).output;
  std::string lines;
  digest_replays(file, stride, [&](const std::string& line) { lines += line + '\n'; });
  EXPECT_EQ(output_of_node({"replay", file, std::to_string(stride)}), lines) << program;
  return {lines, printed};
}

}  // namespace

TEST(WebAssembly, ComputesWhatAGpuComputedAndApproximatesAsTheDesktopDoes) {
  std::string lines;
  digest_approximations([&](const std::string& line) { lines += line + '\n'; });
  EXPECT_THAT(lines, HasSubstr("sin.approx.f32"));
  EXPECT_EQ(output_of_node({"instructions", data_path("instructions.gpu.tsv")}), lines);
}

TEST(WebAssembly, ConvertsAndPrintsAsTheDesktopDoes) {
  const auto [lines, printed] = compare_replays("conversions");
  const std::string two = std::to_string(std::bit_cast<std::uint32_t>(2.0F));
  EXPECT_THAT(lines, HasSubstr("starts with " + two + ' ' + two + '\n'));
  EXPECT_THAT(printed, HasSubstr("[(nil)|(nil)   |               0xabc] [   ab|c  |1.500000] [%5-d] "
                                 "0.100000000000000005551115123126 2\n"));
}

TEST(WebAssembly, ReplaysGiveTheDesktopsAnswers) {
  for (const char* program : {"device_code", "formats", "math_sweep"})
    EXPECT_THAT(compare_replays(program).first, HasSubstr(": orders ")) << program;
  // These have over a hundred launches each.
  for (const char* program : {"tensor_cores", "textures"})
    EXPECT_THAT(compare_replays(program, 17).first, HasSubstr(": orders ")) << program;
}

}  // namespace warpstep::testing
