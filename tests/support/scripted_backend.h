// A navigator with no display, compiler or process behind it. Every program that it opens "runs" as the sample
// recording did.
#pragma once

#include "core/session/navigator.h"
#include "core/session/recording_backend.h"
#include "core/session/saved_run.h"
#include "live/os/inotify_watcher.h"
#include "support/basics.h"

namespace warpstep::testing {

/// It has gone only as far as it was asked to, as a live one has.
class ScriptedSession : public session::Session {
 public:
  ScriptedSession() { run_to({}); }

  std::shared_ptr<const session::State> state() override { return state_; }
  void run_to(session::Goal goal) override {
    const std::size_t count = *goal.find_in(whole_.trace) + 1;
    if (state_ && count <= state_->trace.steps.size()) return;
    session::State part = whole_;
    part.is_recording = false;
    part.trace.steps.resize(count);
    std::erase_if(part.trace.findings, [&](const Finding& finding) { return finding.step >= count; });
    if (!part.trace.is_finished()) part.phase = session::Phase::paused;
    state_ = std::make_shared<const session::State>(std::move(part));
  }
  void stop() override {}

 private:
  std::filesystem::path file_ = data_path("formats/recording-1.warpstep");
  session::State whole_ = session::to_state(recording::load(file_), file_);
  std::shared_ptr<const session::State> state_;
};

class ScriptedBackend : public session::RecordingBackend {
 public:
  std::unique_ptr<session::Session> open(const session::RunRequest& request, TaskPool& /*pool*/) const override {
    opened.push_back(request);
    return std::make_unique<ScriptedSession>();
  }
  bool runs_programs() const override { return true; }
  /// An answer passes if it says so.
  course::Verdict check_exercise(const course::Exercise& /*exercise*/, std::string_view text, std::uint32_t /*seed*/,
                                 const std::stop_token& /*stop*/) const override {
    if (text.find("passes") != std::string_view::npos) return {.cases = {{}}};
    return {.compile_errors = {{.message = "wrong"}}};
  }
  /// Launch 1 takes as many seconds as there have been timed runs.
  speed::Times time(const session::RunRequest& /*request*/, const session::State& state,
                    const std::stop_token& /*stop*/) const override {
    if (!state.trace.is_finished()) throw UserError("it has not ended");
    return {{1, ++timed}};
  }
  std::string make_page(const std::string& name, std::string recording, const session::Link& start,
                        const std::stop_token&, const session::TellProgress& tell) const override {
    tell("Building the viewer");
    return name + "\n" + (start.contains("step") ? start.at("step") : "") + "\n" + recording;
  }
  std::unique_ptr<FileWatcher> make_watcher(std::function<void()> on_change) const override {
    return std::make_unique<InotifyWatcher>(std::move(on_change));
  }
  std::shared_ptr<const std::filesystem::path> make_temporary_folder() const override {
    const auto folder = std::make_shared<const TemporaryFolder>();
    return {folder, &folder->path()};
  }

  mutable std::vector<session::RunRequest> opened;
  mutable std::atomic<int> timed = 0;
};

class Navigating : public ::testing::Test {
 protected:
  /// Keeps the learner's data in the scratch folder.
  session::Navigator& start(session::Start start, const session::Backend* other = nullptr) {
    start.share = installation().share("");
    start.user_data = scratch.path() / "data";
    navigator.emplace(other != nullptr ? *other : backend, pool, start);
    settle();
    return *navigator;
  }
  session::Navigator& start_file() { return start({.request = {{{{scratch.write("main.cu", "int main() {}\n")}}}}}); }

  /// Updates until nothing is left to wait for.
  void settle() {
    int quiet = 0;
    ASSERT_TRUE(comes_true([&] {
      for (; quiet < 3; ++quiet) {
        if (navigator->update(now) || navigator->is_busy()) return (quiet = 0) != 0;
      }
      return true;
    }));
  }

  Scratch scratch;
  ScriptedBackend backend;
  TaskPool pool;
  std::chrono::steady_clock::time_point now{std::chrono::hours(1)};
  std::optional<session::Navigator> navigator;
};

}  // namespace warpstep::testing
