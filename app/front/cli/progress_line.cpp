#include "front/cli/progress_line.h"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "core/base/files.h"

namespace warpstep::cli {

void ProgressLine::show(const std::string& text) {
  if (isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb") {
    fmt::print(stderr, "\r{:.79}\x1b[K", text);
    is_shown_ = true;
  } else if (const auto now = std::chrono::steady_clock::now(); now >= next_in_log_) {
    fmt::print(stderr, "{}\n", text);
    next_in_log_ = now + std::chrono::seconds(5);
  }
}

void ProgressLine::erase() {
  if (std::exchange(is_shown_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace warpstep::cli
