#include "core/replay/step_finder.h"

#include <algorithm>

namespace warpstep::replay {
namespace {

using simulator::Path;
using simulator::Warp;

bool is_at_barrier(const Warp& warp) {
  return !warp.paths.empty() &&
         std::ranges::all_of(warp.paths, [](const Path& path) { return path.wait == simulator::Wait::barrier; });
}

}  // namespace

void StepFinder::complete(MomentKind kind, const Warp& actor, const Path* running) {
  if (kind == MomentKind::line) ++lines_run_;
  is_open_ = false;
  on_step(kind, actor, running);
  ++steps_;
}

bool StepFinder::continues(const Lines::CodePlace& place, const Path& path) {
  if (!is_open_ || place.line != stretch_.line) return false;
  if (!place.is_own) return true;
  if (path.lanes != stretch_.lanes) return place.is_test && (path.lanes & ~stretch_.lanes) == 0;
  if (!std::exchange(has_jumped_, false) || path.frame != stretch_.frame) return true;
  // A loop on one line comes back to where this step has been.
  if (std::ranges::count(stretch_.targets_run, path.pc) != 0) return false;
  stretch_.targets_run.push_back(path.pc);
  return true;
}

void StepFinder::before(Warp& warp, const Path& path, const simulator::Op& op) {
  if (warp.block->id.number != block_) return;
  if (steps_ == 0) complete(MomentKind::start, warp);
  const Lines::CodePlace& place = lines_.at(warp.grid->sites, warp.site(op));
  if (warp.index != warp_) {
    other_has_run_ = true;
  } else if (!place.is_glue && !continues(place, path)) {
    if (is_open_) complete(MomentKind::line, warp, &path);
    is_open_ = true;
    has_jumped_ = false;
    follows_barrier_ = std::exchange(has_waited_, false);
    stretch_.line = place.line;
    stretch_.lanes = path.lanes;
    stretch_.targets_run.assign(1, path.pc);
    stretch_.frame = path.frame;
    stretch_.pc = path.pc;
    for (std::uint32_t i = 0; i < place.depth && stretch_.frame->caller; ++i) {
      stretch_.pc = stretch_.frame->call_pc;
      stretch_.frame = std::shared_ptr(stretch_.frame->caller);
    }
    on_stretch(warp);
  }
  started_ |= simulator::lane_bit(warp.index);
  if (!place.is_glue) last_lines_[warp.index] = place.line;
  if (warp.index != warp_) return;
  if (path.frame == stretch_.frame && !place.is_glue) stretch_.pc = path.pc;
  has_jumped_ |= op.control == simulator::Control::branch && path.frame == stretch_.frame;
}

void StepFinder::after_turn(Warp& warp) {
  const simulator::Block& block = *warp.block;
  if (block.id.number != block_ || steps_ == 0) return;
  const bool has_stopped = warp.live == 0 || is_at_barrier(warp);
  if (warp.index == warp_) {
    // A turn that merely ran out goes on later, within the same step.
    if (is_open_ && has_stopped) complete(MomentKind::line, warp);
    has_waited_ |= is_at_barrier(warp);
  } else if (std::exchange(other_has_run_, false) && has_stopped && is_at_barrier(block.warps[warp_])) {
    complete(MomentKind::other_warp, warp);
  }
  if (block.live_threads() != 0) return;
  complete(MomentKind::end, warp);
  throw Enough();
}

void StepFinder::on_end(const Warp& warp) {
  if (warp.block->id.number == block_) complete(MomentKind::fault, warp);
}

void StepFinder::on_access(const simulator::WarpAccess& access) {
  if (is_followed(access.actor)) ++accesses_;
}

}  // namespace warpstep::replay
