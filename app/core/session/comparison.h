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
  void offer(std::vector<Choice> choices);
  /// Returns its place among the choices.
  std::size_t add(Choice choice);
  const std::vector<Choice>& choices() const { return choices_; }
  /// Starts it, unless it is the chosen one already. Nothing runs before this is called.
  void choose(std::size_t index);
  std::optional<std::size_t> chosen() const { return chosen_; }

  /// Call once a frame. Nothing else changes what `state` refers to.
  void update() { player_.update(Player::Clock::now()); }
  /// Null while none is chosen. Its record grows until it is finished.
  const State* state() const;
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
