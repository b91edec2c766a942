#include "core/session/session.h"

#include "core/recording/recording.h"

namespace warpstep::session {

bool RunRequest::is_recording() const { return build.sources.size() == 1 && recording::is_recording(build.sources[0]); }

std::optional<std::size_t> Goal::find_in(const Trace& trace) const {
  for (std::size_t i = step; i < trace.steps.size(); ++i) {
    const Step& candidate = *trace.steps[i];
    if ((!line || candidate.covers(*line)) && (!needs_launch || !candidate.launches.empty()) &&
        (!test || test(trace.steps, i)))
      return i;
  }
  return trace.is_finished() ? std::optional(trace.steps.size() - 1) : std::nullopt;
}

}  // namespace warpstep::session
