#include "core/session/save_task.h"

#include <fmt/format.h>

#include "core/base/files.h"
#include "core/base/platform.h"

namespace warpstep::session {

using Outcome = SaveReport::Outcome;

std::filesystem::path destination_of(std::string name) {
  // Only what is saved in the working folder becomes a download.
  if (is_in_browser) name = std::filesystem::path(name).filename();
  if (name.starts_with("~/") && !environment("HOME").empty()) name.replace(0, 1, environment("HOME"));
  std::error_code problem;
  const std::filesystem::path absolute = std::filesystem::absolute(name, problem);
  return problem ? std::filesystem::path(name) : absolute;
}

SaveTask::SaveTask(TaskPool& pool)
    : task_(pool, [](const auto& save, const auto& stop, const auto& tell) { return (*save)(stop, tell); }) {}

bool SaveTask::may_write(const std::filesystem::path& file, bool may_replace, const std::function<void()>& check) {
  try {
    check();
  } catch (const std::exception& error) {
    conclude({Outcome::failed, fmt::format("**Not saved:** {}.", error.what())});
    return false;
  }
  if (std::error_code ignored; may_replace || !exists(std::filesystem::symlink_status(file, ignored))) return true;
  conclude({Outcome::exists,
            fmt::format("**Not saved:** `{}` exists already. Change the name, or replace it.", file.string())});
  return false;
}

void SaveTask::start(Save save) {
  report_ = {Outcome::saving, "Saving…"};
  task_.ask(save_ = std::make_shared<const Save>(std::move(save)));
}

void SaveTask::update() {
  const auto reply = save_ ? task_.reply_to(save_) : nullptr;
  if (!reply) return;
  if (!reply->is_final) return void(report_.text = reply->answer);
  conclude(reply->problem.empty() ? SaveReport{Outcome::saved, reply->answer}
                                  : SaveReport{Outcome::failed, fmt::format("**Not saved:** {}.", reply->problem)});
}

void SaveTask::conclude(SaveReport report) {
  report_ = std::move(report);
  is_report_seen = false;
  // The snapshots of an ended run must not be held for ever.
  save_.reset();
  task_.drop();
}

void SaveTask::forget_report() {
  if (!is_busy() && is_report_seen) report_ = {};
}

}  // namespace warpstep::session
