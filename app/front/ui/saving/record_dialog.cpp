#include "front/ui/saving/record_dialog.h"

#include <fmt/format.h>

#include "core/base/files.h"
#include "core/model/value.h"
#include "core/session/saved_run.h"

namespace warpstep::ui {
namespace {

constexpr const char* menu_id = "record";
constexpr float width = 400;

bool can_record(const RunView& scene) {
  return scene.step() != nullptr && scene.state().phase != session::Phase::failed;
}

bool has_notes(const RunView& scene, const course::Lesson* lesson) {
  return lesson != nullptr && scene.variant != nullptr;
}

}  // namespace

RecordDialog::Report RecordDialog::check(const Job& job) {
  try {
    recording::check_destination(job.file);
  } catch (const std::exception& error) {
    return Report::of_failure(error);
  }
  std::error_code ignored;
  if (job.may_replace || !std::filesystem::exists(job.file, ignored)) return {};
  return Report::of_existing(job.file);
}

RecordDialog::Report RecordDialog::save(const Job& job, const std::stop_token& stop) {
  // Running to the end may have taken a long time.
  if (Report problem = check(job); problem.outcome != Outcome::none) return problem;
  try {
    recording::Recording made = session::to_recording(*job.state->program, job.state->trace);
    made.profile = job.profile;
    made.lesson = job.lesson;
    const std::uint64_t size = session::save(made, job.file, stop);
    return {Outcome::saved, fmt::format("**Saved** the run to `{}` ({}). Anyone with Warpstep can open it.",
                                        job.file.string(), format_bytes(size))};
  } catch (const std::exception& error) {
    return Report::of_failure(error);
  }
}

std::filesystem::path RecordDialog::file() const {
  return destination_of(name_.ends_with(recording::extension) ? name_ : name_ + std::string(recording::extension));
}

void RecordDialog::open(const RunView& scene, const course::Lesson* lesson) {
  if (!can_record(scene)) return;
  Menu::open(menu_id, menu_);
  if (is_busy() || !is_report_seen_) return;
  report_ = {};
  name_ = scene.player.request().build.sources[0].stem();
  if (has_notes(scene, lesson) && !scene.state().is_recording) name_ = lesson->id + "-" + scene.variant->id;
  name_ += recording::extension;
}

void RecordDialog::start(const RunView& scene, const course::Lesson* lesson, bool may_replace) {
  const session::State& state = scene.state();
  Job job{.file = file(),
          .profile = state.is_recording ? state.recorded_profile : scene.player.request().profile,
          .may_replace = may_replace,
          .run = scene.player.run_number()};
  if (keeps_notes_ && has_notes(scene, lesson)) job.lesson = session::excerpt(*lesson, *scene.variant);
  if (Report problem = check(job); problem.outcome != Outcome::none) return conclude(std::move(problem));
  job_ = std::make_shared<const Job>(std::move(job));
  report_ = {Outcome::running, "Running the program to its end…"};
  menu_.row = 0;
}

void RecordDialog::conclude(Report report) {
  report_ = std::move(report);
  is_report_seen_ = false;
  // A second Enter must not land on the button that replaces.
  if (report_.outcome == Outcome::exists) menu_.row = 0;
  // The snapshots of an ended run must not be held for ever.
  job_.reset();
  if (saver_) saver_->drop();
}

void RecordDialog::advance(RunView& scene) {
  if (report_.outcome == Outcome::running) {
    if (scene.player.run_number() != job_->run || !can_record(scene))
      return conclude({Outcome::failed, "**Not saved:** that run was closed before it came to its end."});
    if (!scene.trace().is_finished()) return scene.player.run_on();
    Job job = *job_;
    job.state = scene.player.shared_state();
    job_ = std::make_shared<const Job>(std::move(job));
    report_ = {Outcome::saving, "Saving…"};
    if (!saver_)
      saver_.emplace(scene.background, [](const auto& asked, const auto& stop, auto&&) { return save(*asked, stop); });
  }
  if (const auto reply = report_.outcome == Outcome::saving ? saver_->reply_to(job_) : nullptr) conclude(reply->answer);
}

void RecordDialog::fill(Menu& menu, const Theme& theme, RunView& scene, const course::Lesson* lesson) {
  menu.add_text("**Save a recording** of this run", {theme.text, 13});
  bool is_changed = menu.add_field("Name", name_);
  if (has_notes(scene, lesson) &&
      menu.add_choice("Notes", keeps_notes_ ? "With the notes and questions" : "The run alone") != 0) {
    keeps_notes_ = !keeps_notes_;
    is_changed = true;
  }
  if (is_changed && !is_busy()) report_ = {};

  const bool has_name = !name_.empty() && recording::is_recording(file());
  const std::string about =
      !has_name ? "Give the file a name."
                : fmt::format("The source and every step, into `{}`. It opens with no GPU and no nvcc.{}",
                              file().parent_path().string(),
                              scene.trace().is_finished() ? "" : " The program runs on to its end first.");
  report_.add_to(menu, theme, about);
  is_report_seen_ = true;

  // These come where the last click was, so the second half of a double click must not count.
  const bool is_second_click =
      ImGui::IsMouseReleased(ImGuiMouseButton_Left) && ImGui::GetIO().MouseClickedLastCount[ImGuiMouseButton_Left] > 1;
  const auto offer = [&](Outcome when, const char* label) {
    return report_.outcome == when && menu.add_button({label}) && !is_second_click;
  };
  if (offer(Outcome::running, "Stop it, and save that much")) scene.player.stop();
  const bool replaces = offer(Outcome::exists, "Replace it");
  const bool is_done = report_.outcome == Outcome::saved;
  const bool can_save = has_name && !is_busy() && can_record(scene);
  const bool is_pressed = menu.add_button({is_done ? "Close" : "Save", "", Icon::none, true, can_save});
  if (!can_save || !(is_pressed || replaces || menu.is_entered())) return;
  is_done ? menu.close() : start(scene, lesson, replaces);
}

void RecordDialog::draw(const Painter& painter, Point corner, RunView& scene, const course::Lesson* lesson) {
  if (pressed(ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_S)) open(scene, lesson);
  const Outcome before = report_.outcome;
  advance(scene);
  Menu menu(painter, menu_id, menu_, corner, width);
  if (menu.is_open()) {
    fill(menu, painter.theme, scene, lesson);
  } else if (is_busy() || !is_report_seen_) {
    is_report_seen_ |= report_.draw_late(painter, corner, scene);
  }
  // The work starts, and the menu takes its new height, only in the next frame.
  if (report_.outcome != before) scene.background.on_change();
}

}  // namespace warpstep::ui
