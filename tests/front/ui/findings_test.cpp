// Findings, compile errors and several files in the real window.
#include <fcntl.h>
#include <unistd.h>

#include "live/os/descriptor.h"
#include "support/display.h"

namespace warpstep::testing {

TEST(WindowFindings, AClickGoesToTheStepAndLightsWhatTheFindingIsAbout) {
  const Scratch scratch;
  const auto main = scratch.write("main.cu", R"(void fill(float* cells, int threads);
int main() {
  float *d_first, *d_second;
  cudaMalloc(&d_first, 30 * sizeof(float));
  cudaMalloc(&d_second, 30 * sizeof(float));
  fill(d_first, THREADS);
  cudaDeviceSynchronize();
  cudaFree(d_second + 1);
  cudaFree(d_first);
}
)");
  const auto kernels = scratch.write("kernels.cu", R"(__global__ void count(float* out) {
  out[threadIdx.x] = threadIdx.x;
}
void fill(float* cells, int threads) {
  count<<<1, threads>>>(cells);
}
)");
  const DrivenWindow window({main, kernels, "-DTHREADS=32", "--device=sim", "--step", "end"});
  window.wait_for("step", "The end");
  window.wait_for("step", "2 errors.");
  EXPECT_FALSE(window.shows_anywhere("[lit arrow"));
  window.click("step", "error: out-of-bounds");
  window.wait_for("step", "[picked out-of-bounds]");
  window.wait_for("timeline", "from the record");
  window.wait_for("source", "File 2 of 2");
  window.wait_for("source", "[blamed 2]");
  EXPECT_TRUE(window.shows("source", "[related 5]"));
  EXPECT_TRUE(window.shows("memory", "[lit card from line 4]"));
  window.wait_for("memory", "[lit arrow d_first]");
  EXPECT_FALSE(window.shows_anywhere("[lit card from line 5]"));
  EXPECT_FALSE(window.shows_anywhere("[lit arrow d_second]"));

  window.click("step", "Line 4 of main.cu:");
  window.wait_for("source", "[ran 4]");
  window.wait_for("source", "[related 4]");
  EXPECT_TRUE(window.shows("step", "[picked out-of-bounds]"));
  window.press("f");
  window.wait_for("step", "[picked invalid-free]");
  window.wait_for("source", "[blamed 8]");
  window.press("shift+f");
  window.wait_for("step", "[picked out-of-bounds]");
  window.press("Home");
  window.wait_for("step", "Ready to start");
  EXPECT_FALSE(window.shows_anywhere("[picked"));
  window.press("o");
  window.wait_for("source", "File 2 of 2");
  window.click("timeline", "[finding invalid-free]");
  window.wait_for("step", "[picked invalid-free]");
  window.wait_for("source", "File 1 of 2");
}

TEST(WindowFindings, TheCellsOfAnAccessPastTheEndAreShownAtTheEdge) {
  const Scratch scratch;
  const DrivenWindow window({"--device=sim", "--step", "end", scratch.write("main.cu", R"(
__global__ void count(float* out) { out[threadIdx.x] = threadIdx.x; }
int main() {
  float* d_out;
  cudaMalloc(&d_out, 4 * sizeof(float));
  count<<<1, 5>>>(d_out);
  cudaFree(d_out);
})")});
  window.wait_for("step", "The end");
  window.press("f");
  window.wait_for("step", "[picked out-of-bounds]");
  EXPECT_TRUE(window.shows("buffers", "[4]: past the end"));
  const Box edge = window.locate("buffers", "[past the end]");
  const Box picture = window.locate("buffers", "[picture d_out]");
  EXPECT_GT(edge.x, picture.x + picture.width / 2);
  const auto is_red = [&] {
    const unsigned colour = window.pixel(edge.x + edge.width / 2, edge.y + edge.height / 2);
    return colour >> 16U > 200 && (colour >> 8U & 0xFFU) < 150;
  };
  EXPECT_TRUE(comes_true(is_red));
}

TEST(WindowFindings, ARemovedCallHasItsReplacementBesideIt) {
  const Scratch scratch;
  const DrivenWindow window({"--device=sim", scratch.write("old.cu", "int main() {\n  cudaUnbindTexture(0);\n}\n")});
  window.wait_for("step", "It does not compile");
  window.wait_for("source", "cudaDestroyTextureObject(tex)");
}

TEST(WindowInput, AFileOnStandardInputIsReadAfreshByEachRun) {
  const Scratch scratch;
  const Descriptor own_input(dup(STDIN_FILENO));
  dup2(Descriptor(open(scratch.write("input.txt", "21").c_str(), O_RDONLY)).get(), STDIN_FILENO);
  const DrivenWindow window({"--device=sim", "--step", "end", scratch.write("main.cu", R"(#include <cstdio>
int main() { int n = 0; scanf("%d", &n); printf("twice: %d\n", 2 * n); })")});
  dup2(own_input.get(), STDIN_FILENO);
  window.wait_for("status", "twice: 42");
  window.press("r");
  window.wait_for("step", "Ready to start");
  window.press("End");
  window.wait_for("status", "twice: 42");
}

}  // namespace warpstep::testing
