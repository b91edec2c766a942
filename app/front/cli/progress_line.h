// How far slow work is, on standard error.
#pragma once

#include <chrono>
#include <string>

namespace warpstep::cli {

/// On a terminal, one line that is rewritten and finally erased. In a log, a line every few seconds.
class ProgressLine {
 public:
  ProgressLine() = default;
  ~ProgressLine() { erase(); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(const std::string& text);
  /// Call before anything else is printed.
  void erase();

 private:
  bool is_shown_ = false;
  std::chrono::steady_clock::time_point next_in_log_;
};

}  // namespace warpstep::cli
