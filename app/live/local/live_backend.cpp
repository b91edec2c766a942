#include "live/local/live_backend.h"

#include "core/calibration/model_file.h"
#include "core/speed/estimates.h"
#include "live/local/attempt.h"
#include "live/local/rerun.h"
#include "live/local/run.h"
#include "live/local/timing.h"
#include "live/local/viewer_page.h"
#include "live/os/inotify_watcher.h"
#include "live/os/temporary_folder.h"
#include "live/toolchain/project/project.h"
#include "live/toolchain/source_files.h"

namespace warpstep::local {

void LiveBackend::set_renderer(std::string renderer) {
  // Starting CUDA takes long, so this is left to the first thread that needs the answer.
  gpu_draws_ = std::async(std::launch::deferred, [renderer = std::move(renderer)] { return gpu::may_draw(renderer); });
}

std::filesystem::path LiveBackend::standard_input() const {
  std::error_code ignored;
  return std::filesystem::is_regular_file("/proc/self/fd/0", ignored) ? "/proc/self/fd/0" : "";
}

void LiveBackend::check_source(const std::filesystem::path& file) const { toolchain::read_sources({file}); }

std::vector<BuildRequest> LiveBackend::list_programs(const ProjectTarget& target, const std::stop_token& stop) const {
  return toolchain::list_programs(target, installation_, stop);
}

course::Verdict LiveBackend::check_exercise(const course::Exercise& exercise, std::string_view text, std::uint32_t seed,
                                            const std::stop_token& stop) const {
  return local::check_exercise(exercise, text, seed, {.installation = installation_, .stop = stop});
}

speed::Placement LiveBackend::place(const session::State& state, const std::shared_ptr<const Launch>& launch,
                                    const std::stop_token& stop) const {
  const BuiltCode build = build_device_code(*state.program, state.trace.device_kind(), stop);
  if (!launch->capture) return {occupancy_of(*launch, nullptr, build), build.gpu};
  const replay::Replay replay(launch, state.program);
  const Traffic kernel{replay.capture().setting.symbol, replay.kernel().static_shared_size};
  return {occupancy_of(*launch, &kernel, build), build.gpu};
}

TimeEstimate LiveBackend::estimate(const session::State& state, const std::shared_ptr<const Launch>& launch,
                                   const std::stop_token& stop) const {
  const replay::Replay replay(launch, state.program);
  const GpuModel gpu = calibration::chosen_gpu();
  return speed::estimate_by_replay(replay, gpu,
                                   build_device_code(*state.program, state.trace.device_kind(), stop).code);
}

speed::Times LiveBackend::time(const session::RunRequest& request, const session::State& state,
                               const std::stop_token& stop) const {
  // The checked run has finished, and it is far the slower, so this is reached only by a run that behaves otherwise.
  constexpr double timeout = 120;
  if (const std::string risk = risk_of_fault(state.trace.steps); !risk.empty() && std::shared_future(gpu_draws_).get())
    throw UserError(risk + ", so its optimised build could fault on the GPU that draws this window");
  const OptimisedBuild build =
      build_optimised(request.build, state.program->sources, state.trace.device_kind(), installation_, stop);
  return time_launches(state.trace.steps, build, installation_, {request.arguments, timeout, stop, request.input});
}

fixes::Runner LiveBackend::make_rerunner(const session::RunRequest& request, const std::stop_token& stop) const {
  session::RunRequest same = request;
  if (same.input.empty()) same.input = standard_input();
  return local::make_rerunner(same, default_timeout, installation_, stop);
}

std::string LiveBackend::make_page(const std::string& name, std::string recording, const session::Link& start,
                                   const std::stop_token& stop, const session::TellProgress& tell) const {
  return fill_page(load_viewer(installation_, tell, stop), with_recording(name, std::move(recording), start));
}

std::unique_ptr<FileWatcher> LiveBackend::make_watcher(std::function<void()> on_change) const {
  return std::make_unique<InotifyWatcher>(std::move(on_change));
}

std::shared_ptr<const std::filesystem::path> LiveBackend::make_temporary_folder() const {
  const auto folder = std::make_shared<const TemporaryFolder>();
  return {folder, &folder->path()};
}

}  // namespace warpstep::local
