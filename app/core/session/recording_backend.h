// The backend of a viewer, which opens recordings and runs nothing.
#pragma once

#include "core/session/backend.h"

namespace warpstep::session {

class RecordingBackend : public Backend {
 public:
  std::unique_ptr<Session> open(const RunRequest& request, TaskPool& pool) const override;
  bool runs_programs() const override { return false; }
  const GpuProbe* gpu() const override { return &no_gpu_; }
  bool has_interop() const override { return false; }
  std::filesystem::path standard_input() const override { return {}; }
  void check_source(const std::filesystem::path&) const override { refuse(); }
  std::vector<BuildRequest> list_programs(const ProjectTarget&, const std::stop_token&) const override { refuse(); }
  course::Verdict check_exercise(const course::Exercise&, std::string_view, std::uint32_t,
                                 const std::stop_token&) const override {
    refuse();
  }
  speed::Placement place(const State&, const std::shared_ptr<const Launch>&, const std::stop_token&) const override {
    refuse();
  }
  speed::Times time(const RunRequest&, const State&, const std::stop_token&) const override { refuse(); }
  TimeEstimate estimate(const State& state, const std::shared_ptr<const Launch>& launch,
                        const std::stop_token& stop) const override;
  fixes::Runner make_rerunner(const RunRequest&, const std::stop_token&) const override { refuse(); }
  std::string make_page(const std::string&, std::string, const Link&, const std::stop_token&,
                        const TellProgress&) const override {
    refuse();
  }
  std::unique_ptr<FileWatcher> make_watcher(std::function<void()>) const override { refuse(); }
  std::shared_ptr<const std::filesystem::path> make_temporary_folder() const override { refuse(); }

  /// Says that only recordings are opened here.
  [[noreturn]] static void refuse();

 private:
  GpuProbe no_gpu_{.problem = "this viewer only replays recordings"};
};

}  // namespace warpstep::session
