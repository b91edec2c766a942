#include "front/web/page_backend.h"

#include <fmt/format.h>

#include "front/web/imports.h"
#include "front/web/link_text.h"

namespace warpstep::web {
namespace {

using session::Phase;
using session::State;

constexpr int not_recorded = -2;

/// Waits for the page to fetch its recording. See page/site.js.
class FetchedSession : public session::Session {
 public:
  FetchedSession(std::string name, TaskPool& pool) : name_(std::move(name)), pool_(pool) {}

  std::shared_ptr<const State> state() override {
    const int number = read_ || state_->phase == Phase::failed ? 0 : ask_page("fetchRun", name_.c_str());
    if (number > 0) {
      read_ = session::RecordingBackend().open({{{fmt::format("/runs/{}{}", number, recording::extension)}}}, pool_);
    } else if (number < 0) {
      const char* problem = number == not_recorded
                                ? "This program does not compile, so the site has no recording of it."
                                : "Its recording could not be fetched from the site's folder `runs`. Check the "
                                  "connection, and press **R** to try again. If the site has changed, reload the page.";
      state_ = std::make_shared<const State>(State{.phase = Phase::failed, .problem = problem, .is_recording = true});
    }
    return read_ ? read_->state() : state_;
  }
  void run_to(session::Goal /*goal*/) override {}
  void stop() override {}

 private:
  std::string name_;
  TaskPool& pool_;
  std::shared_ptr<const State> state_ =
      std::make_shared<const State>(State{.phase = Phase::running, .is_recording = true});
  std::unique_ptr<Session> read_;
};

}  // namespace

std::unique_ptr<session::Session> PageBackend::open(const session::RunRequest& request, TaskPool& pool) const {
  if (request.lesson_run.empty()) return RecordingBackend::open(request, pool);
  return std::make_unique<FetchedSession>(request.lesson_run, pool);
}

void PageBackend::choose_recording() const { ask_page("chooseFile"); }

void PageBackend::download_notebook(const course::Lesson& lesson) const {
  ask_page("downloadNotebook", lesson.id.c_str());
}

void PageBackend::copy_link(const session::Link& link) const { ask_page("copyLink", to_text(link).c_str()); }

}  // namespace warpstep::web
