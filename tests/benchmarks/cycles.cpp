// A window that opens, steps and restarts programs all day must hold no more at the end than at the start.
#include <glad/glad.h>

#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <malloc.h>

#include <thread>

#include "benchmarks/benchmark.h"
#include "core/base/files.h"
#include "front/window/context.h"
#include "front/window/window.h"
#include "live/local/live_backend.h"
#include "live/os/subprocess.h"
#include "live/os/temporary_folder.h"

namespace warpstep::benchmark {
namespace {

struct Holding {
  const char* name;
  const char* unit;
  double slack;  ///< By how much it may grow.
  double amount;
};

std::vector<Holding> take_stock(bool is_on_gpu) {
  // Runs that were replaced end in the background.
  std::this_thread::sleep_for(std::chrono::seconds(is_on_gpu ? 3 : 1));
  malloc_trim(0);
  GLuint newest = 0;
  glGenTextures(1, &newest);
  glDeleteTextures(1, &newest);
  double textures = 0;
  for (GLuint name = 1; name < newest + 100'000; ++name) textures += glIsTexture(name);
  const toolchain::ProcessTree tree = toolchain::survey_processes(getpid(), SIZE_MAX);
  const auto descriptors = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  std::vector<Holding> stock = {
      {"memory", "MiB", 10, own_mib("VmRSS:")},
      {"of which the heap in use", "MiB", 1, static_cast<double>(mallinfo().uordblks) / (1U << 20U)},
      {"descriptors", "", 0, static_cast<double>(descriptors)},
      {"textures", "", 0, textures},
      {"threads and processes", "", 0, static_cast<double>(tree.threads)}};
  if (std::size_t free = 0, total = 0; is_on_gpu && cudaMemGetInfo(&free, &total) == cudaSuccess)
    stock.push_back({"the GPU's memory", "MiB", 10, static_cast<double>((total - free) >> 20U)});
  return stock;
}

void cycle(const ui::FrameByFrame& window, const std::filesystem::path& source) {
  window.player.open({{{source}}});
  window.settle();
  for (const std::size_t step : {std::size_t{1}, std::size_t{6}, SIZE_MAX, std::size_t{8}}) {
    window.player.go_to({step});
    window.settle();
  }
  if (!window.player.state().trace.is_finished()) throw std::runtime_error(source.string() + " did not run");
  window.render();
  window.swap();
  window.player.restart();
  window.player.go_to({5});
  window.settle();
}

}  // namespace

void measure_cycles() {
  const TemporaryFolder data;
  toolchain::Installation installation = toolchain::Installation::current();
  installation.user_data = data.path();
  const local::DeviceChoice device(local::DeviceRequest::automatic);
  const bool is_on_gpu = device.kind(Profile::standard) == DeviceKind::gpu;
  const std::size_t cycles = is_on_gpu ? 120 : 500;
  constexpr std::size_t warm_up = 20;
  // Two crash on the host; no kernel faults.
  const std::array files = {"cases/grid-class/bug.cu", "programs/matmul.cu", "cases/board-struct/bug.cu",
                            "programs/buffers.cu"};
  try {
    const ui::Context context(64, 64);
  } catch (const UserError&) {
    return print_skipped("open, step and restart", "no display with OpenGL 3.3");
  }
  const ui::WindowRequest request{.start = {.share = installation.share(""),
                                            .user_data = data.path(),
                                            .request = {{.build = {{data_file(files[0])}}}}},
                                  .width = 1280,
                                  .height = 720};
  ui::run_frames(request, local::LiveBackend(installation, device), [&](const ui::FrameByFrame& window) {
    const auto stock_after = [&](std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) cycle(window, data_file(files[i % files.size()]));
      return take_stock(is_on_gpu);
    };
    const std::vector<Holding> before = stock_after(warm_up);
    const std::vector<Holding> halfway = stock_after(cycles / 2);
    const std::vector<Holding> after = stock_after(cycles / 2);
    for (std::size_t i = 0; i < before.size(); ++i) {
      print_figure(
          fmt::format("growth over {} cycles: {}", cycles, before[i].name), after[i].amount - before[i].amount,
          before[i].unit, {Target::at_most, before[i].slack},
          fmt::format("from {:.0f} over {:.0f} to {:.0f}", before[i].amount, halfway[i].amount, after[i].amount));
    }
  });
}

}  // namespace warpstep::benchmark
