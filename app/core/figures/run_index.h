// What the panels need of all the steps so far, kept so that a frame costs no more in a long run than in a short one.
#pragma once

#include <map>

#include "core/model/step.h"

namespace warpstep::figures {

class RunIndex {
 public:
  /// A line's latest call, or its latest failure within one step.
  struct LineCall {
    std::shared_ptr<const Call> call;
    std::size_t step = 0;
    bool is_collected = false;  ///< cudaGetLastError has since returned its error.
  };

  /// Reads the steps that are new. They must be of the same run as before.
  void extend(const Steps& steps);

  /// By line, as they stood after a step.
  std::map<int, LineCall> calls_in(int file, std::size_t step) const;
  /// All that was printed up to and including a step; or "…" and its last `most` bytes.
  std::string output_until(const Steps& steps, std::size_t step, std::size_t most) const;
  bool has_launched_by(std::size_t step) const { return first_launch_ <= step; }

 private:
  struct Change {
    std::size_t step = 0;
    LineCall to;
  };

  void read_calls(const Step& step);

  std::size_t read_ = 0;
  std::map<SourceLocation, std::vector<Change>> lines_;
  std::vector<std::size_t> printing_steps_;
  std::size_t first_launch_ = SIZE_MAX;
};

}  // namespace warpstep::figures
