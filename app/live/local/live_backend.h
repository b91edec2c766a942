// The backend that compiles and runs programs on this machine. It opens recordings too.
#pragma once

#include "core/session/backend.h"
#include "live/local/device_choice.h"

namespace warpstep::local {

class LiveBackend : public session::Backend {
 public:
  LiveBackend(toolchain::Installation installation, DeviceChoice device)
      : installation_(std::move(installation)), device_(std::move(device)) {}

  /// Call before any run, with the vendor and the renderer of the window's OpenGL. If the GPU that runs programs is
  /// that one, it is sent no launch that is known to fault or never to end.
  void set_renderer(std::string renderer);

  std::unique_ptr<session::Session> open(const session::RunRequest& request, TaskPool& pool) const override;
  bool runs_programs() const override { return true; }
  const GpuProbe* gpu() const override { return device_.probe(); }
  bool has_interop() const override { return gpu() != nullptr && device_.shares_gpu() && gpu::interop_available(); }
  std::filesystem::path standard_input() const override;
  void check_source(const std::filesystem::path& file) const override;
  std::vector<BuildRequest> list_programs(const ProjectTarget& target, const std::stop_token& stop) const override;
  course::Verdict check_exercise(const course::Exercise& exercise, std::string_view text, std::uint32_t seed,
                                 const std::stop_token& stop) const override;
  speed::Placement place(const session::State& state, const std::shared_ptr<const Launch>& launch,
                         const std::stop_token& stop) const override;
  speed::Times time(const session::RunRequest& request, const session::State& state,
                    const std::stop_token& stop) const override;
  TimeEstimate estimate(const session::State& state, const std::shared_ptr<const Launch>& launch,
                        const std::stop_token& stop) const override;
  fixes::Runner make_rerunner(const session::RunRequest& request, const std::stop_token& stop) const override;
  std::string make_page(const std::string& name, std::string recording, const session::Link& start,
                        const std::stop_token& stop, const session::TellProgress& tell) const override;
  std::unique_ptr<FileWatcher> make_watcher(std::function<void()> on_change) const override;
  std::shared_ptr<const std::filesystem::path> make_temporary_folder() const override;

 private:
  toolchain::Installation installation_;
  DeviceChoice device_;
  std::shared_future<bool> gpu_draws_ = std::async(std::launch::deferred, [] { return false; });
};

}  // namespace warpstep::local
