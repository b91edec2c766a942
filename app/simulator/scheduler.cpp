#include "simulator/scheduler.h"

#include <algorithm>
#include <cfenv>
#include <tuple>
#include <utility>

#include "simulator/builtins.h"

namespace warpstep::simulator {
namespace {

constexpr std::uint64_t turn_length = 4096;
constexpr std::uint32_t max_call_depth = 1024;
/// For the frames beneath the kernel's own. Hardware allows 1 KiB by default, so this errs towards running.
constexpr std::uint32_t max_stack_size = 128 << 10;

std::shared_ptr<Frame> make_frame(Warp& warp, const Routine& routine, std::uint32_t local_base) {
  const std::uint32_t needed = local_base + routine.local_size;
  if (needed > warp.local_stride) {
    const std::uint32_t stride = std::bit_ceil(needed);
    Bytes grown(std::size_t{stride} * warp_size);
    for (std::uint32_t lane = 0; lane < warp_size; ++lane) {
      std::copy_n(warp.local_at(lane, 0), warp.local_stride, grown.data() + std::size_t{lane} * stride);
    }
    warp.local = std::move(grown);
    warp.local_stride = stride;
  }
  return std::make_shared<Frame>(Frame{
      .routine = &routine, .local_base = local_base, .registers = std::vector<std::uint32_t>(routine.register_words)});
}

void add_path(Warp& warp, Path path) {
  if (path.lanes == 0) return;
  for (Path& other : warp.paths) {
    if (other.frame == path.frame && other.pc == path.pc && other.wait == path.wait) {
      other.lanes |= path.lanes;
      other.yielded |= path.yielded;
      return;
    }
  }
  warp.paths.push_back(std::move(path));
}

void copy_extents(Warp& warp, LaneMask lanes, std::uint32_t from_base, const std::vector<Extent>& from,
                  std::uint32_t to_base, const std::vector<Extent>& to) {
  for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
    for_each_lane(lanes, [&](std::uint32_t lane) {
      std::memcpy(warp.local_at(lane, to_base + to[i].offset), warp.local_at(lane, from_base + from[i].offset),
                  std::min(from[i].size, to[i].size));
    });
  }
}

void enter_routine(Warp& warp, const Path& path, const Op& op, const Routine& callee, LaneMask lanes) {
  const Frame& caller = *path.frame;
  const CallSite& site = caller.routine->calls[op.target];
  if (!callee.function->has_body) {
    call_builtin(warp, op, callee.function->name, site, lanes);
    add_path(warp, {lanes, path.pc + 1, path.frame});
    return;
  }
  const std::uint32_t base = caller.local_base + caller.routine->local_size;
  if (caller.depth == max_call_depth || base > warp.block->kernel.entry().local_size + max_stack_size) {
    warp.end_launch(op, End::stack_overflow);
  }
  std::shared_ptr<Frame> frame = make_frame(warp, callee, base);
  frame->caller = path.frame;
  frame->call_pc = path.pc;
  frame->depth = caller.depth + 1;
  copy_extents(warp, lanes, caller.local_base, site.arguments, base, callee.parameters);
  add_path(warp, {lanes, 0, std::move(frame)});
}

void call(Warp& warp, const Path& path, const Op& op, LaneMask lanes) {
  if (const Routine* callee = path.frame->routine->calls[op.target].callee) {
    enter_routine(warp, path, op, *callee, lanes);
    return;
  }
  const auto targets = read<std::uint64_t>(warp, op.slots[0]);
  while (lanes != 0) {
    const DeviceAddress target = targets[first_lane(lanes)];
    LaneMask same = 0;
    for_each_lane(lanes, [&](std::uint32_t lane) { same |= targets[lane] == target ? lane_bit(lane) : 0; });
    const auto callee = warp.block->kernel.by_address.find(target);
    if (callee == warp.block->kernel.by_address.end()) warp.end_launch(op, End::illegal_address);
    enter_routine(warp, path, op, *callee->second, same);
    lanes &= ~same;
  }
}

void leave_routine(Warp& warp, const Frame& frame, LaneMask lanes) {
  if (!frame.caller) {
    warp.live &= ~lanes;
    return;
  }
  const Routine& caller = *frame.caller->routine;
  copy_extents(warp, lanes, frame.local_base, frame.routine->results, frame.caller->local_base,
               caller.calls[caller.ops[frame.call_pc].target].results);
  add_path(warp, {lanes, frame.call_pc + 1, frame.caller});
}

const Op& op_of(const Path& path) { return path.frame->routine->ops[path.pc]; }

/// Runs the handler of each waiting path that `chosen` accepts, and moves it on.
void release(Warp& warp, const auto& chosen) {
  std::vector<Path> paths = std::exchange(warp.paths, {});
  for (Path& path : paths) {
    if (chosen(path)) {
      warp.enter(*path.frame);
      if (op_of(path).run != nullptr) op_of(path).run(warp, op_of(path), path.lanes);
      ++path.pc;
      path.wait = Wait::none;
    }
    add_path(warp, std::move(path));
  }
}

/// The lanes that a waiting path's shuffle or vote names. Slot 0 holds the member mask.
LaneMask members_of(Warp& warp, const Path& path) {
  warp.enter(*path.frame);
  const auto masks = read<std::uint32_t>(warp, op_of(path).slots[0]);
  LaneMask members = path.lanes;
  for_each_lane(path.lanes, [&](std::uint32_t lane) { members |= masks[lane]; });
  return members & warp.live;
}

/// Completes one shuffle or vote whose lanes have all arrived. When `stuck`, nothing else can run, so one that names
/// lanes which will never come is completed too; hardware leaves that result undefined.
bool release_collective(Warp& warp, bool stuck) {
  LaneMask chosen = 0;
  for (const Path& path : warp.paths) {
    if (path.wait != Wait::collective) continue;
    const LaneMask members = members_of(warp, path);
    LaneMask arrived = 0;
    for (const Path& other : warp.paths) {
      if (other.wait == Wait::collective && op_of(other).run == op_of(path).run) arrived |= other.lanes;
    }
    if ((members & ~arrived) == 0 || (stuck && chosen == 0)) chosen = members & arrived;
  }
  if (chosen == 0) return false;
  release(warp, [&](const Path& path) { return path.wait == Wait::collective && (path.lanes & chosen) != 0; });
  return true;
}

/// Sends `lanes` through an operation that needs the scheduler, and the path's other lanes past it.
void transfer(Warp& warp, const Path& path, const Op& op, LaneMask lanes) {
  add_path(warp, {path.lanes & ~lanes, path.pc + 1, path.frame});
  switch (op.control) {
    case Control::branch: add_path(warp, {lanes, op.target, path.frame}); break;
    case Control::call: call(warp, path, op, lanes); break;
    case Control::ret: leave_routine(warp, *path.frame, lanes); break;
    case Control::exit: warp.live &= ~lanes; break;
    case Control::barrier:
      warp.block->barrier_arrivals += std::popcount(lanes);
      if (op.run != nullptr) warp.block->barrier_votes += std::popcount(read_mask(warp, op.slots[1]) & lanes);
      add_path(warp, {lanes, path.pc, path.frame, Wait::barrier});
      break;
    case Control::collective: {
      const auto values = read<std::uint64_t>(warp, op.slots[1]);
      for_each_lane(lanes, [&](std::uint32_t lane) { warp.exchange[lane] = values[lane]; });
      add_path(warp, {lanes, path.pc, path.frame, Wait::collective});
      release_collective(warp, false);
      break;
    }
    case Control::trap: warp.end_launch(op, End::trap);
    default: warp.end_launch(op, End::unsupported, "the PTX instruction `" + op.source->spelling() + "`");
  }
}

void execute(Warp& warp, const Op& op, LaneMask lanes) {
  if (op.rounding == FE_TONEAREST) {
    op.run(warp, op, lanes);
    return;
  }
  std::fesetround(op.rounding);
  op.run(warp, op, lanes);
  std::fesetround(FE_TONEAREST);
}

/// Runs one path until it needs the scheduler, catches up with another path, or has used the turn.
void run_path(Warp& warp, Path path, std::uint64_t turn_end) {
  std::uint32_t meeting = UINT32_MAX;
  for (const Path& other : warp.paths) {
    if (other.frame == path.frame && other.pc > path.pc) meeting = std::min(meeting, other.pc);
  }
  warp.enter(*path.frame);
  const Op* ops = path.frame->routine->ops.data();
  std::uint64_t& executed = warp.block->outcome.warp_instructions;
  while (path.pc < meeting) {
    const Op& op = ops[path.pc];
    ++executed;
    const LaneMask lanes = op.guarded ? path.lanes & read_mask(warp, op.guard) : path.lanes;
    if (lanes == 0) {
      ++path.pc;
    } else if (op.control == Control::none) {
      execute(warp, op, lanes);
      ++path.pc;
    } else if (op.control == Control::branch && lanes == path.lanes) {
      path.pc = op.target;
      if (executed >= turn_end) break;
    } else {
      transfer(warp, path, op, lanes);
      return;
    }
  }
  add_path(warp, std::move(path));
}

auto next_path(Warp& warp) {
  return std::ranges::min_element(warp.paths, {}, [](const Path& path) {
    return std::tuple(path.wait != Wait::none, path.yielded, max_call_depth - path.frame->depth, path.pc);
  });
}

}  // namespace

void start_warp(Warp& warp, LaneMask lanes) {
  warp.live = lanes;
  warp.paths = {{lanes, 0, make_frame(warp, warp.block->kernel.entry(), 0)}};
}

bool run_turn(Warp& warp) {
  const std::uint64_t& executed = warp.block->outcome.warp_instructions;
  const std::uint64_t turn_end = executed + turn_length;
  bool ran = false;
  while (!warp.paths.empty()) {
    const auto next = next_path(warp);
    if (next->wait != Wait::none) {
      if (release_collective(warp, true)) continue;
      break;
    }
    if (executed > warp.block->request.budget) {
      warp.enter(*next->frame);
      warp.end_launch(op_of(*next), End::over_budget);
    }
    if (executed >= turn_end) {
      next->yielded = warp.paths.size() > 1;
      return true;
    }
    // Once every path has yielded, a new round begins.
    if (next->yielded) {
      for (Path& path : warp.paths) path.yielded = false;
    }
    Path path = std::move(*next);
    warp.paths.erase(next);
    run_path(warp, std::move(path), turn_end);
    ran = true;
  }
  return ran;
}

void release_barrier(Warp& warp) {
  release(warp, [](const Path& path) { return path.wait == Wait::barrier; });
}

}  // namespace warpstep::simulator
