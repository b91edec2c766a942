#include "core/figures/run_index.h"

#include <algorithm>

namespace warpstep::figures {

void RunIndex::extend(const Steps& steps) {
  for (; read_ < steps.size(); ++read_) {
    const Step& step = *steps[read_];
    read_calls(step);
    if (!step.output.empty()) printing_steps_.push_back(read_);
    if (!step.launches.empty()) first_launch_ = std::min(first_launch_, read_);
  }
}

void RunIndex::read_calls(const Step& step) {
  constexpr std::size_t max_calls = 2000;
  // A line has one change for a step.
  const auto change = [&](std::vector<Change>& changes) -> LineCall& {
    if (changes.empty() || changes.back().step != read_)
      changes.push_back({read_, changes.empty() ? LineCall() : changes.back().to});
    return changes.back().to;
  };
  for (const Call& call : std::span(step.calls).last(std::min(step.calls.size(), max_calls))) {
    LineCall& own = change(lines_[call.location]);
    if (!own.call || own.step != read_ || !is_failure(own.call->status))
      own = {std::make_shared<const Call>(call), read_};
    if (call.kind != CallKind::read_error || call.status == 0) continue;
    for (auto& [location, changes] : lines_) {
      const LineCall& other = changes.back().to;
      if (!other.is_collected && other.call->status == call.status) change(changes).is_collected = true;
    }
  }
}

std::map<int, RunIndex::LineCall> RunIndex::calls_in(int file, std::size_t step) const {
  std::map<int, LineCall> calls;
  for (const auto& [location, changes] : lines_) {
    const auto later = std::ranges::upper_bound(changes, step, {}, &Change::step);
    if (location.file == file && later != changes.begin()) calls[location.line] = (later - 1)->to;
  }
  return calls;
}

std::string RunIndex::output_until(const Steps& steps, std::size_t step, std::size_t most) const {
  const auto end = std::ranges::upper_bound(printing_steps_, step);
  auto first = end;
  std::size_t size = 0;
  while (first != printing_steps_.begin() && size <= most) size += steps[*--first]->output.size();
  std::string text = size > most ? "…" : "";
  for (auto at = first; at != end; ++at) text.append(steps[*at]->output, at == first && size > most ? size - most : 0);
  return text;
}

}  // namespace warpstep::figures
