// Makes SIGTERM, SIGHUP and SIGINT end Warpstep in good order: a window keeps unsaved text and progress, and a run
// prints what it has found.
#pragma once

#include <functional>
#include <thread>

namespace warpstep::ui {

/// At most one may exist. After such a signal the process still ends by it, once `main` has returned. If that has
/// not happened within ten seconds, the process is ended anyway. A signal that was ignored, as under `nohup`, stays so.
class QuitSignals {
 public:
  /// `on_signal` is called from another thread.
  explicit QuitSignals(std::function<void(int)> on_signal);
  ~QuitSignals();
  QuitSignals(const QuitSignals&) = delete;
  QuitSignals& operator=(const QuitSignals&) = delete;

  /// Returns whether a signal has come. If none has, one will end the process at once from now on.
  static bool stop_catching();

 private:
  std::thread closer_;
};

}  // namespace warpstep::ui
