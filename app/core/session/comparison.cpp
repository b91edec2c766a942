#include "core/session/comparison.h"

namespace warpstep::session {

void Comparison::offer(std::vector<Choice> choices) {
  choices_ = std::move(choices);
  chosen_.reset();
  player_.close();
}

std::size_t Comparison::add(Choice choice) {
  choices_.push_back(std::move(choice));
  return choices_.size() - 1;
}

void Comparison::choose(std::size_t index) {
  if (std::exchange(chosen_, index) == index) return;
  stale_run_ = player_.run_number();
  player_.open(choices_[index].request);
  player_.go_to({SIZE_MAX});
}

const State* Comparison::state() const {
  static const State starting;
  return !chosen_ ? nullptr : player_.run_number() == stale_run_ ? &starting : &player_.state();
}

}  // namespace warpstep::session
