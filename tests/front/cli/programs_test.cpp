// A program under `warpstep run` has the surroundings that it would have had without it.
#include "support/project.h"

namespace warpstep::testing {

WARPSTEP_ON_EACH_DEVICE(Surroundings);

TEST_P(Surroundings, InputFilesThreadsAndForkWork) {
  const Project project(GetParam());
  project.write("data.txt", "7\n");
  project.write("input.txt", "100\n");
  project.write("src/main.cu", R"(#include <sys/wait.h>
#include <unistd.h>
#include <fstream>
#include <iostream>
#include <thread>
#include <vector>
__global__ void fill(int* cells, int value) { cells[threadIdx.x] = value; }
int round_trip(int value) {
  int *cells, back[4];
  cudaMalloc(&cells, sizeof back);
  fill<<<1, 4>>>(cells, value);
  cudaMemcpy(back, cells, sizeof back, cudaMemcpyDeviceToHost);
  cudaFree(cells);
  return back[3];
}
int main() {
  int typed = 0, stored = 0, status = 0, results[4];
  std::cin >> typed;
  std::ifstream("data.txt") >> stored;
  if (fork() == 0) return round_trip(stored);
  wait(&status);
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) threads.emplace_back([&, i] { for (int j = 0; j < 10; ++j) results[i] = round_trip(typed + i); });
  const int own = round_trip(1);
  for (std::thread& thread : threads) thread.join();
  std::ofstream("out.txt") << own;
  std::cout << WEXITSTATUS(status) << " " << results[0] << " " << results[3] << "\n";
})");
  const auto result = toolchain::run_tool({"/bin/sh", "-c", "cat input.txt | \"$0\" run src/main.cu $1",
                                           installation().prefix / "bin/warpstep", project.device_flag()},
                                          project.options());
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.output, "7 100 103\n");
  EXPECT_EQ(read_file(project.path() / "out.txt"), "1");
}

}  // namespace warpstep::testing
