// The learner's place among the steps of one warp.
#pragma once

#include <chrono>

#include "core/session/inspector.h"

namespace warpstep::session {

/// The thread that the learner is looking at.
struct Focus {
  std::uint64_t block = 0;
  std::uint32_t thread = 0;

  std::uint32_t warp() const { return thread / simulator::warp_size; }
  std::uint32_t lane() const { return thread % simulator::warp_size; }
  bool operator==(const Focus&) const = default;
};

class WarpCursor {
 public:
  using Reply = LatestTask<replay::Seek, replay::WarpMoment>::Reply;
  using By = replay::Seek::By;

  /// Asks for the moment that is wanted, takes in the answers, and moves on if playing.
  void update(Inspector& inspector, Focus focus, std::chrono::steady_clock::time_point now);
  /// Each takes effect in `update`.
  void go_to(const replay::Seek& seek) { seek_ = seek; }
  void go(By by, std::uint64_t number, SourceLocation line = {});

  /// The latest that has come, or null. It is about an earlier place until `is_settled`.
  const std::shared_ptr<const Reply>& reply() const { return reply_; }
  bool is_settled() const { return reply_ && reply_->question == seek_; }
  /// Null without a reply, or when that has a problem.
  const replay::WarpMoment* moment() const { return reply_ && reply_->problem.empty() ? &reply_->answer : nullptr; }
  /// Where it is, or is on its way to if that is known.
  std::uint64_t step() const;
  bool is_at_end() const { return is_settled() && (moment() == nullptr || moment()->is_last()); }

  bool is_playing = false;
  std::shared_ptr<const replay::Outline> outline;
  replay::Images images;                     ///< The moment's, but the same pointers as before where nothing changed.
  std::shared_ptr<const replay::Uses> uses;  ///< What the moment's step read and wrote.

 private:
  replay::Seek seek_;
  std::shared_ptr<const Reply> reply_;
  std::chrono::steady_clock::time_point last_move_;
};

}  // namespace warpstep::session
