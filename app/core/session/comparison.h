// A second program, run to its end in the background, to set beside the one that is open.
#pragma once

#include "core/session/player.h"

namespace warpstep::session {

class Comparison {
 public:
  struct Choice {
    std::string label;  ///< "Fixed", "tiled.cu"
    RunRequest request;
  };

  Comparison(const Backend& backend, TaskPool& pool) : player_(backend, pool) {}

  /// Replaces the programs that may be chosen, and ends the run of the chosen one.
  void offer(std::vector<Choice> choices) {
    choices_ = std::move(choices);
    chosen_.reset();
    player_.close();
  }
  /// Returns its place among the choices.
  std::size_t add(Choice choice) {
    choices_.push_back(std::move(choice));
    return choices_.size() - 1;
  }
  const std::vector<Choice>& choices() const { return choices_; }
  /// Starts it, unless it is the chosen one already. Nothing runs before this is called.
  void choose(std::size_t index) {
    if (std::exchange(chosen_, index) == index) return;
    stale_run_ = player_.run_number();
    player_.open(choices_[index].request);
    player_.go_to({SIZE_MAX});
  }
  std::optional<std::size_t> chosen() const { return chosen_; }

  /// Call once a frame. Nothing else changes what `state` refers to.
  void update() { player_.update(Player::Clock::now()); }
  /// Null while none is chosen. Its record grows until it is finished.
  const State* state() const {
    static const State starting;
    return !chosen_ ? nullptr : player_.run_number() == stale_run_ ? &starting : &player_.state();
  }
  bool is_busy() const { return chosen_ && player_.is_busy(); }
  /// Ends a run that goes on and on.
  void stop() { player_.stop(); }

 private:
  Player player_;
  std::vector<Choice> choices_;
  std::optional<std::size_t> chosen_;
  int stale_run_ = 0;  ///< The player shows an earlier run until its next update.
};

}  // namespace warpstep::session
