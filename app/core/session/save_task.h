// Saving a file in the background, and how that went.
#pragma once

#include <filesystem>

#include "core/base/latest_task.h"
#include "core/session/backend.h"

namespace warpstep::session {

/// Absolute, with `~/` for the home folder. Unlike in `editing::typed_path`, quotes and backslashes are part of the
/// name.
std::filesystem::path destination_of(std::string name);

struct SaveReport {
  enum class Outcome : std::uint8_t { none, running, saving, saved, exists, failed };

  Outcome outcome = Outcome::none;
  std::string text;  ///< Prose.
};

class SaveTask {
 public:
  /// Returns the sentence that tells of its success, or throws.
  using Save = std::function<std::string(const std::stop_token&, const TellProgress&)>;

  explicit SaveTask(TaskPool& pool);

  /// Runs `check`, which throws for a file that cannot be written. False, with a report, if anything is in the way.
  bool may_write(const std::filesystem::path& file, bool may_replace, const std::function<void()>& check = [] {});
  void start(Save save);
  /// Takes in the outcome, if there is one by now.
  void update();
  void conclude(SaveReport report);
  /// For a change to what would be saved. A report that is not final, or has not been seen, stays.
  void forget_report();

  const SaveReport& report() const { return report_; }
  bool is_busy() const {
    return report_.outcome == SaveReport::Outcome::running || report_.outcome == SaveReport::Outcome::saving;
  }

  bool is_report_seen = true;

 private:
  std::shared_ptr<const Save> save_;
  SaveReport report_;
  LatestTask<std::shared_ptr<const Save>, std::string> task_;
};

}  // namespace warpstep::session
