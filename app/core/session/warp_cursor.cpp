#include "core/session/warp_cursor.h"

#include "core/narration/launch_narration.h"
#include "core/replay/differences.h"

namespace warpstep::session {

void WarpCursor::update(Inspector& inspector, Focus focus, std::chrono::steady_clock::time_point now) {
  constexpr std::chrono::milliseconds play_interval(450);
  // Another warp or block is shown after as many of its own lines.
  if (seek_.block != focus.block || seek_.warp != focus.warp())
    seek_ = {focus.block, focus.warp(), By::lines_run, moment() != nullptr ? moment()->lines_run : 0};
  is_playing &= !is_at_end();
  if (is_playing && is_settled() && now - last_move_ >= play_interval) {
    seek_ = {seek_.block, seek_.warp, By::step, step() + 1};
    last_move_ = now;
  }
  if (auto reply = inspector.moment.ask(seek_); reply != reply_) {
    reply_ = std::move(reply);
    uses = std::make_shared<const replay::Uses>(moment() != nullptr ? narration::uses_of(moment()->accesses)
                                                                    : replay::Uses());
    if (moment() != nullptr) images = replay::keep_unchanged(images, moment()->images);
  }
  outline = answer_of(inspector.outline.reply_to({seek_.block, seek_.warp}));
}

void WarpCursor::go(By by, std::uint64_t number, SourceLocation line) {
  seek_ = {seek_.block, seek_.warp, by, number, line};
  is_playing = false;
}

std::uint64_t WarpCursor::step() const {
  if (is_settled() || seek_.by != By::step || (!outline && seek_.number == UINT64_MAX))
    return moment() != nullptr ? moment()->step : 0;
  return outline ? std::min(seek_.number, outline->last_step) : seek_.number;
}

}  // namespace warpstep::session
