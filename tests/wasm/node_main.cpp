// The simulator and the replay in WebAssembly, for node.
//
//   node warpstep_node.js instructions TABLE         what disagrees with the GPU's table, then digests of
//   approximations node warpstep_node.js replay RECORDING [STRIDE]  digests of the answers about its launches node
//   warpstep_node.js time RECORDING [STRIDE]    the same, with the time of each and its longest wait for a pause
#include <emscripten.h>

#include <cstdio>
#include <fstream>

#include "core/base/share_time.h"
#include "core/simulator/instructions/form_launch.h"
#include "wasm/digests.h"

namespace {

/// In milliseconds.
struct {
  double start = emscripten_get_now();
  double last_pause = start;
  double longest_wait = 0;
  bool is_on = false;
} timing;

void print(const std::string& line) {
  if (timing.is_on) {
    warpstep::share_time();
    std::printf("%9.1f ms, longest wait %5.1f ms  ", timing.last_pause - timing.start, timing.longest_wait);
  }
  std::puts(line.c_str());
  timing = {.is_on = timing.is_on};
}

}  // namespace

void warpstep::share_time() {
  if (!timing.is_on) return;
  const double now = emscripten_get_now();
  timing.longest_wait = std::max(timing.longest_wait, now - timing.last_pause);
  timing.last_pause = now;
}

/// The viewer pauses here too.
void* operator new(std::size_t size) {
  warpstep::share_time();
  if (void* block = std::malloc(size)) return block;
  throw std::bad_alloc();
}
void operator delete(void* block) noexcept { std::free(block); }

int main(int count, char** arguments) try {
  using namespace warpstep::testing;
  if (count < 3) throw std::invalid_argument("Give `instructions`, `replay` or `time`, and a file.");
  const std::string_view command = arguments[1];
  timing.is_on = command == "time";
  if (command == "instructions") {
    std::ifstream table(arguments[2]);
    std::fputs(disagreements(read_table(table)).c_str(), stdout);
    digest_approximations(print);
  } else {
    digest_replays(arguments[2], count > 3 ? std::max(std::stoi(arguments[3]), 1) : 1, print);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
