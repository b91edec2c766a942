// A snapshot's way to its texture, whole frames of the real window, and the window at rest.
#include <fmt/format.h>
#include <imgui.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include "benchmarks/benchmark.h"
#include "core/base/files.h"
#include "core/cells/shape.h"
#include "front/ui/buffers/cell_reader.h"
#include "front/window/context.h"
#include "front/window/window.h"
#include "live/local/live_backend.h"
#include "live/os/command.h"
#include "live/os/temporary_folder.h"

namespace warpstep::benchmark {
namespace {

namespace fs = std::filesystem;
using gl::Transfer;
using namespace std::chrono_literals;

struct Machine {
  toolchain::Installation installation = toolchain::Installation::current();
  local::DeviceChoice device{local::DeviceRequest::automatic};
  bool has_interop = false;

  /// Where the GPU does not draw, a frame is slow and there is no target for it.
  int repeats() const { return has_interop ? 100 : 6; }
  Target within(double milliseconds) const { return has_interop ? Target{Target::at_most, milliseconds} : Target(); }
};

/// Of the work and of all that it gave OpenGL to do.
double milliseconds_to_finish(const auto& work) {
  return milliseconds_of([&] {
    work();
    glFinish();
  });
}

void open_window(const Machine& machine, const char* program, std::vector<std::string> arguments,
                 const std::function<void(const ui::FrameByFrame&)>& drive) {
  const ui::WindowRequest request{
      .start = {.share = machine.installation.share(""),
                .user_data = machine.installation.user_data,
                .request = {{.build = {{data_file(program)}}, .arguments = std::move(arguments)}},
                .step = SIZE_MAX},
      .width = 1920,
      .height = 1080};
  ui::run_frames(request, local::LiveBackend(machine.installation, machine.device),
                 [&](const ui::FrameByFrame& window) {
                   window.settle();
                   if (!window.player.state().trace.is_finished())
                     throw std::runtime_error(fmt::format("{} did not run", program));
                   drive(window);
                 });
}

void press(const ui::FrameByFrame& window, ImGuiKey key, int times = 1) {
  for (int i = 0; i < 2 * times; ++i) {
    ImGui::GetIO().AddKeyEvent(key, i % 2 == 0);
    window.lay_out();
  }
  window.settle();
}

struct FrameTimes {
  std::vector<double> laid_out;
  std::vector<double> drawn;
  std::vector<double> swaps;
};

/// Each frame shows another step than the one before. A first round, which is not timed, makes textures and shaders.
FrameTimes scrub(const ui::FrameByFrame& window, const std::vector<std::size_t>& steps, std::size_t frames) {
  FrameTimes times;
  for (std::size_t i = 0; i < steps.size() + frames; ++i) {
    if (i == steps.size()) times = {};
    window.player.go_to({steps[i % steps.size()]});
    times.drawn.push_back(milliseconds_to_finish([&] {
      times.laid_out.push_back(milliseconds_of(window.lay_out));
      window.render();
    }));
    times.swaps.push_back(milliseconds_to_finish(window.swap));
  }
  return times;
}

struct Version {
  std::size_t step = 0;
  const Region* buffer = nullptr;
};

/// Of the one large buffer, from when something has written to it.
std::vector<Version> versions_in(const Steps& steps) {
  std::vector<Version> versions;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const Region& region : steps[i]->regions) {
      if (region.space == Space::device && is_buffer(region) && region.contents->mask.written(0) &&
          (versions.empty() || versions.back().buffer->contents != region.contents))
        versions.push_back({i, &region});
    }
  }
  if (versions.size() != 4 || versions[1].buffer->contents->mask.bits.empty())
    throw std::runtime_error("the large buffer does not have its four versions");
  return versions;
}

/// Takes turns between two versions, as a tile does: the copy, the range, and a picture in the colour scale.
void measure_snapshot(const Machine& machine, std::string_view name, std::span<const Version> versions) {
  gl::CellRenderer renderer(machine.installation.share("shaders"));
  const CellGrid grid = arrange(*versions[0].buffer, {.columns = 4096}).volume;
  const auto time = [&](Transfer transfer, int repeats) {
    ui::CellReader reader;
    gl::Texture picture;
    std::vector<double> times;
    for (int i = 0; i <= repeats; ++i) {
      times.push_back(milliseconds_to_finish([&] {
        reader.load(*versions[i % 2].buffer, grid, nullptr, transfer, renderer);
        const gl::CellView view{{1024, 1024, 0, 0, 0.25, 0.25, 4096},
                                reader.summary().least,
                                reader.summary().greatest,
                                colour_scales()[0].stops};
        renderer.draw(reader.source(grid), view, picture);
      }));
    }
    if (reader.texture().transfer() != transfer) throw std::runtime_error("interop failed");
    return median(times);
  };
  const double uploaded = time(Transfer::upload, 6);
  if (!machine.has_interop) return print_figure(fmt::format("{}, by upload", name), uploaded, "ms", {});
  const double copied = time(Transfer::interop, machine.repeats());
  print_figure(name, copied, "ms", machine.within(1),
               fmt::format("by readback {:.1f} ms, {:.0f} times as long", uploaded, uploaded / copied));
}

void measure_large_buffer(const Machine& machine, const ui::FrameByFrame& window) {
  const session::Trace record = window.player.state().trace;
  const std::vector<Version> versions = versions_in(record.steps);
  measure_snapshot(machine, "4096x4096 snapshot to texture", std::span(versions).last(2));
  measure_snapshot(machine, "the same, partly written", std::span(versions).first(2));

  std::vector<std::size_t> steps(versions.size());
  std::ranges::transform(versions, steps.begin(), &Version::step);
  const auto measure = [&](std::string_view name, Target target) {
    const FrameTimes times = scrub(window, steps, machine.repeats());
    print_figure(name, median(times.drawn), "ms", target,
                 fmt::format("worst {:.2f} ms; lay-out {:.2f} ms; the swap takes {:.2f} ms more",
                             std::ranges::max(times.drawn), median(times.laid_out), median(times.swaps)));
  };
  window.player.go_to({steps[0]});
  press(window, ImGuiKey_M);
  measure("1920x1080 frame, scrubbing it", machine.within(4));
  press(window, ImGuiKey_G);
  measure("the same, minus the version before", {});
  press(window, ImGuiKey_G);
  press(window, ImGuiKey_Z, 11);
  measure("the same, zoomed in to the numbers", machine.within(4));
}

/// Software OpenGL would drown what Warpstep itself does, so the painting of the frame is left out.
void measure_long_run(const Machine& machine, std::string_view name, const std::vector<std::string>& more) {
  const auto measure = [&](const char* launches) {
    std::vector<std::string> arguments = {launches};
    arguments.insert(arguments.end(), more.begin(), more.end());
    std::pair<FrameTimes, std::size_t> result;
    open_window(machine, "benchmarks/long_timeline.cu", arguments, [&](const ui::FrameByFrame& window) {
      const std::size_t count = window.player.state().trace.steps.size();
      std::vector<std::size_t> steps;
      for (std::size_t i = 1; i <= 40; ++i) steps.push_back((count - 1) * i / 40);
      result = {scrub(window, steps, 2 * steps.size()), count};
    });
    return result;
  };
  const auto [few, few_steps] = measure("10");
  const auto [many, many_steps] = measure("10000");
  print_figure(name, median(many.laid_out) / median(few.laid_out), "x", {},
               fmt::format("{:.2f} ms (worst {:.2f}) with {} steps, {:.2f} ms (worst {:.2f}) with {}",
                           median(many.laid_out), std::ranges::max(many.laid_out), many_steps, median(few.laid_out),
                           std::ranges::max(few.laid_out), few_steps));
}

/// Of all the threads of a process and of its descendants.
double cpu_seconds_under(pid_t process) {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &used);
  double seconds = static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    std::string status;
    std::getline(std::ifstream(entry.path() / "stat"), status);
    // "number (name) state parent"
    const std::size_t name_end = status.rfind(") ");
    if (name_end != std::string::npos && std::stoi(status.substr(name_end + 4)) == process)
      seconds += cpu_seconds_under(std::stoi(status));
  }
  return seconds;
}

/// Warpstep's own process, from when its window shows some text.
class RestingWindow {
 public:
  RestingWindow(std::vector<std::string> arguments, std::string_view awaited) {
    const fs::path log = folder_.path() / "log";
    const fs::path program = warpstep_program();
    write_file(log, "");
    arguments.insert(arguments.begin(), {program, "--size", "1280x720"});
    const Command command(arguments, {{"WARPSTEP_DRAW_LOG", log}, {"XDG_DATA_HOME", folder_.path()}});
    process_ = fork();
    if (process_ == 0) command.exec(program);
    if (process_ < 0) throw std::runtime_error("cannot start the window");
    for (const Clock::time_point start = Clock::now(); read_file(log).find(awaited) == std::string::npos;) {
      std::this_thread::sleep_for(50ms);
      if (Clock::now() - start < 60s) continue;
      close();
      throw std::runtime_error(fmt::format("the window never showed `{}`", awaited));
    }
  }
  ~RestingWindow() { close(); }
  RestingWindow(const RestingWindow&) = delete;
  RestingWindow& operator=(const RestingWindow&) = delete;

  double cpu_seconds() const { return cpu_seconds_under(process_); }

 private:
  void close() const {
    kill(process_, SIGTERM);
    waitpid(process_, nullptr, 0);
  }

  TemporaryFolder folder_;
  pid_t process_ = 0;
};

void measure_rest() {
  const std::string file = data_file("programs/big_matrix.cu");
  const std::array names = {"idle, the home screen", "idle, paused in a lesson", "idle, a watched file that has run",
                            "idle, the editor", "idle, inside a kernel"};
  const std::array<RestingWindow, names.size()> windows = {
      {{{}, "Light"},
       {{"device-struct", "--program", "fixed", "--step", "8"}, "Step 8"},
       {{file, "--step", "end"}, "The end"},
       {{"device-struct", "--tab", "exercise"}, "Check"},
       {{file, "--inside", "1"}, "Back to host"}}};
  // For the last frames and answers.
  std::this_thread::sleep_for(3s);
  std::array<double, names.size()> before{};
  std::ranges::transform(windows, before.begin(), &RestingWindow::cpu_seconds);
  constexpr std::chrono::duration<double> rest = 4s;
  std::this_thread::sleep_for(rest);
  for (std::size_t i = 0; i < names.size(); ++i)
    print_figure(names[i], 100 * (windows[i].cpu_seconds() - before[i]) / rest.count(), "%", {Target::at_most, 1},
                 "of a core");
}

}  // namespace

void measure_frames() {
  const TemporaryFolder data;
  Machine machine;
  machine.installation.user_data = data.path();
  try {
    const ui::Context context(64, 64);
    machine.has_interop = machine.device.kind(Profile::standard) == DeviceKind::gpu && gpu::interop_available();
    fmt::print("  drawn by {}\n", gl::renderer());
  } catch (const UserError&) {
    return print_skipped("snapshots, frames and the idle window", "no display with OpenGL 3.3");
  }
  if (!machine.has_interop) print_skipped("the targets for snapshots and frames", "no NVIDIA GPU draws this display");
  open_window(machine, "benchmarks/large_buffer.cu", {},
              [&](const ui::FrameByFrame& window) { measure_large_buffer(machine, window); });
  measure_long_run(machine, "frame with 10,000 launches to one with 10, in a loop", {});
  measure_long_run(machine, "the same, each a step", {"unrolled"});
  measure_rest();
}

}  // namespace warpstep::benchmark
