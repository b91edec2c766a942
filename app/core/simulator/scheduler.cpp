#include "core/simulator/scheduler.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/base/gradually.h"
#include "core/base/names.h"
#include "core/simulator/mbarriers.h"
#include "core/simulator/whole_warp.h"

namespace warpstep::simulator {
namespace {

/// Counts instructions as run. Even the slowest that do not share time by themselves take a few microseconds each.
void count(std::uint64_t& executed, std::uint32_t instructions) {
  constexpr std::uint32_t pause_interval = 256;
  executed += instructions;
  if (executed % pause_interval < instructions) share_time();
}

/// Fills the same part of each lane's local shadow.
void mark_local(Warp& warp, LaneMask lanes, std::uint32_t start, std::size_t size, std::uint8_t mark) {
  constexpr std::size_t slow_size = 4096;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    std::fill_n(warp.local_shadow_at(lane, start), size, mark);
    if (size >= slow_size) share_time();
  });
}

/// What the simulator itself has room for, beneath the kernel's own frame.
bool is_too_deep(const Grid& grid, std::uint32_t depth, std::uint32_t base) {
  const std::uint64_t asked = grid.request.stack_size;
  return depth > std::clamp<std::uint64_t>(asked / 8, 1024, 8192) ||
         base > grid.kernel.entry().local_size + std::clamp<std::uint64_t>(asked, 128U << 10U, 512U << 10U);
}

/// The compiler reserves the stack for every call but a recursive one. PTX does not say how much a call takes, so this
/// counts the least: its local variables, a return address and a saved register. A GPU lets a thread go somewhat past
/// its limit, so the launch only ends at twice that.
void charge_recursion(Warp& warp, const Op& call, LaneMask lanes, Frame& frame) {
  constexpr std::uint32_t least_frame_size = 16;
  ++frame.recursions;
  frame.recursion_bytes += least_frame_size + frame.routine->depot_size;
  const std::uint64_t limit = std::max(warp.grid->request.stack_size, default_stack_size);
  if (frame.recursion_bytes <= limit) return;
  const bool fatal = frame.recursion_bytes > 2 * limit;
  const std::function<StrayAccess()> describe = [&] {
    const MemoryPlace place{
        Storage::local, frame.recursion_bytes, 0, {0, limit}, {readable_name(frame.routine->function->name)}};
    return StrayAccess{
        StrayKind::stack_overflow, AccessKind::write, place, warp.describe(call, first_lane(lanes)), 1, fatal,
        frame.recursions};
  };
  warp.grid->tell(&Observer::on_stray, warp.site(call), fatal, describe);
  if (fatal) warp.end_launch(call, lanes, End::stack_overflow);
}

void grow_local_memory(Warp& warp, std::uint32_t needed) {
  // With a power of two, all lanes would share one set of the CPU's cache.
  const std::uint32_t stride = std::bit_ceil(needed) + 16;
  Bytes grown;
  grow_gradually(grown, 2 * std::size_t{stride} * warp_size);
  for (std::uint32_t row = 0; row < 2 * warp_size; ++row) {
    std::copy_n(warp.local_at(row, 0), warp.local_stride, grown.data() + std::size_t{row} * stride);
  }
  warp.local = std::move(grown);
  warp.local_stride = stride;
}

/// Only the registers that may be read before they are written get a first value.
std::shared_ptr<Frame> make_frame(Warp& warp, CallPath& call_path, std::uint32_t local_base, std::uint32_t depth,
                                  LaneMask lanes) {
  const Routine& routine = *call_path.routine;
  if (local_base + routine.local_size > warp.local_stride) grow_local_memory(warp, local_base + routine.local_size);
  mark_local(warp, routine.has_locals ? lanes : 0, local_base, routine.local_size,
             call_path.is_trusted ? shadow::written : shadow::never_written);
  if (depth >= warp.recent_frames.size()) warp.recent_frames.resize(depth + 1);
  std::shared_ptr<Frame>& frame = warp.recent_frames[depth];
  if (frame.use_count() != 1) frame = std::make_shared<Frame>();
  frame->routine = &routine;
  frame->call_path = &call_path;
  frame->local_base = local_base;
  frame->local_end = local_base + routine.local_size;
  frame->depth = depth;
  frame->recursions = frame->recursion_bytes = 0;
  frame->runs_short_form = warp.grid->runs_short_forms && !routine.short_form.segments.empty();
  if (frame->unset.any()) frame->unset = {};
  if (frame->registers.size() < routine.register_words) frame->registers = Rows(routine.register_words);
  for (const Slot slot : routine.unset_registers) {
    std::fill_n(&frame->registers[slot.word], slot.wide ? 2 * warp_size : warp_size, 0);
    if (!call_path.is_trusted) frame->unset.declare(routine, slot);
  }
  return frame;
}

void copy_extents(Warp& warp, LaneMask lanes, std::uint32_t from_base, const std::vector<Extent>& from,
                  std::uint32_t to_base, const std::vector<Extent>& to) {
  for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
    const auto copy = [&](auto size) {
      const std::size_t stride = warp.local_stride;
      for (const std::uint32_t row : {0U, warp_size}) {
        std::uint8_t* target = warp.local_at(row, to_base + to[i].offset);
        const std::uint8_t* source = warp.local_at(row, from_base + from[i].offset);
        for_lanes(lanes,
                  [=](std::uint32_t lane) { std::memcpy(target + lane * stride, source + lane * stride, size); });
      }
    };
    // A size that is known here needs no call.
    switch (const std::size_t size = std::min(from[i].size, to[i].size)) {
      case 4: copy(std::integral_constant<std::size_t, 4>()); break;
      case 8: copy(std::integral_constant<std::size_t, 8>()); break;
      default: copy(size);
    }
    if (warp.block->is_followed)
      warp.grid->follower->on_passed(warp, lanes, {from_base + from[i].offset, from[i].size}, to_base + to[i].offset);
  }
}

void enter_routine(Warp& warp, const Path& path, const Op& op, const Routine& callee, LaneMask lanes) {
  const Frame& caller = *path.frame;
  const CallSite& site = caller.routine->calls[op.target];
  // A kernel's parameters have no place in a frame.
  if (callee.function->is_kernel) warp.end_launch(op, lanes, End::illegal_address);
  if (!callee.function->has_body) {
    call_builtin(warp, op, callee.function->name, site, lanes);
    add_path(warp, {lanes, path.pc + 1, path.frame});
    return;
  }
  const std::uint32_t base = align_up(caller.local_end, callee.alignment);
  if (is_too_deep(*warp.grid, caller.depth + 1, base)) warp.end_launch(op, lanes, End::stack_overflow);
  std::shared_ptr<Frame> frame =
      make_frame(warp, warp.grid->sites.follow(*caller.call_path, op, callee), base, caller.depth + 1, lanes);
  frame->caller = path.frame;
  frame->call_pc = path.pc;
  frame->recursions = caller.recursions;
  frame->recursion_bytes = caller.recursion_bytes;
  // A chain of calls is numbered after those that lead to it.
  if (frame->call_path->first <= caller.call_path->first) charge_recursion(warp, op, lanes, *frame);
  copy_extents(warp, lanes, caller.local_base, site.arguments, base, callee.parameters);
  add_path(warp, {lanes, 0, std::move(frame)});
}

void call(Warp& warp, const Path& path, const Op& op, LaneMask lanes) {
  if (const Routine* callee = path.frame->routine->calls[op.target].callee) {
    enter_routine(warp, path, op, *callee, lanes);
    return;
  }
  use_unset(warp, op, op.slots[0], lanes, UnsetUse::address);
  const auto targets = read<std::uint64_t>(warp, op.slots[0]);
  while (lanes != 0) {
    const DeviceAddress target = targets[first_lane(lanes)];
    LaneMask same = 0;
    for_each_lane(lanes, [&](std::uint32_t lane) { same |= targets[lane] == target ? lane_bit(lane) : 0; });
    const auto callee = warp.grid->kernel.by_address.find(target);
    if (callee == warp.grid->kernel.by_address.end()) warp.end_launch(op, lanes, End::illegal_address);
    enter_routine(warp, path, op, *callee->second, same);
    lanes &= ~same;
  }
}

void leave_routine(Warp& warp, const Path& path, LaneMask lanes) {
  Frame& frame = *path.frame;
  if (!frame.caller) {
    warp.live &= ~lanes;
    return;
  }
  const Routine& caller = *frame.caller->routine;
  copy_extents(warp, lanes, frame.local_base, frame.routine->results, frame.caller->local_base,
               caller.calls[caller.ops[frame.call_pc].target].results);
  // A frame that is only kept to be used again must not keep its caller's from that.
  const bool is_over = path.frame.use_count() == 2 && warp.recent_frames[frame.depth] == path.frame;
  add_path(warp, {lanes, frame.call_pc + 1, is_over ? std::move(frame.caller) : frame.caller});
}

/// Comes after the handler of any operation of the full form.
void look_at_result(Warp& warp, const Op& op, LaneMask lanes) {
  if (warp.block->is_followed) warp.grid->follower->after(warp, op, lanes);
  if (op.probe != nullptr && warp.grid->follower != nullptr) op.probe(warp, op, lanes);
}

/// Sends `lanes` through an operation that needs the scheduler, and the path's other lanes past it.
void transfer(Warp& warp, Path& path, const Op& op, LaneMask lanes) {
  if (lanes != path.lanes) add_path(warp, {path.lanes & ~lanes, path.pc + 1, path.frame});
  switch (op.control) {
    case Control::branch: add_path(warp, {lanes, op.target, std::move(path.frame)}); break;
    case Control::call: call(warp, path, op, lanes); break;
    case Control::ret: leave_routine(warp, path, lanes); break;
    case Control::exit: warp.live &= ~lanes; break;
    case Control::poll:
      op.run(warp, op, lanes);
      look_at_result(warp, op, lanes);
      add_path(warp, {lanes, path.pc + 1, path.frame, Wait::none, warp.spun});
      break;
    case Control::barrier: {
      const bool waits = static_cast<BarrierKind>(op.variant) != BarrierKind::arrive;
      add_path(warp, {lanes, waits ? path.pc : path.pc + 1, std::move(path.frame), waits ? Wait::barrier : Wait::none});
      arrive_at_barrier(warp, op, lanes);
      break;
    }
    case Control::collective:
      arrive_at_collective(warp, op, lanes);
      add_path(warp, {lanes, path.pc, path.frame, Wait::collective});
      complete_collective(warp, Patience::wait);
      break;
    case Control::matrix:
      share_time();
      add_path(warp, {lanes, path.pc, path.frame, Wait::matrix});
      complete_matrix_operation(warp, Patience::wait);
      break;
    case Control::phase: {
      op.run(warp, op, lanes);
      const LaneMask stalled = std::exchange(warp.block->mbarriers->stalled, 0);
      add_path(warp, {lanes & ~stalled, path.pc + 1, path.frame});
      add_path(warp, {stalled, path.pc, path.frame, Wait::phase});
      break;
    }
    case Control::trap: warp.end_launch(op, lanes, End::trap);
    default: warp.end_launch(op, lanes, End::unsupported, "the PTX instruction `" + op.source->spelling() + "`");
  }
}

void execute(Warp& warp, const Op& op, LaneMask lanes) {
  const Handler run = op.flow < Flow::own && warp.frame->unset.any() ? run_with_unset : op.run;
  run(warp, op, lanes);
}

LaneMask pass_guard(Warp& warp, const Op& op, LaneMask lanes) {
  if (warp.frame->unset.any()) use_unset(warp, op, op.guard, lanes, UnsetUse::branch);
  return lanes & read_mask(warp, op.guard);
}

/// Brings a frame that has run the short form to where the full one would have it.
void expand(Warp& warp) {
  const Routine& routine = *warp.frame->routine;
  for (const std::uint32_t pc : routine.short_form.left_out) routine.ops[pc].run(warp, routine.ops[pc], all_lanes);
  warp.frame->runs_short_form = false;
}

/// As `run_path`, a segment at a time. False if the frame has met an unset or a doubtful value, which only the full
/// form follows.
bool run_short_form(Warp& warp, Path& path, std::uint32_t meeting, std::uint64_t turn_end) {
  const Frame& frame = *path.frame;
  const ShortForm& form = frame.routine->short_form;
  std::uint64_t& executed = warp.grid->outcome.warp_instructions;
  if (frame.unset.any() || warp.block->is_followed) return false;
  const bool probes = warp.grid->follower != nullptr;
  const LaneMask present = path.lanes;
  std::uint32_t pc = path.pc;
  while (pc < meeting) {
    const Segment& segment = form.segments[pc];
    for (const Op& op : std::span(form.ops.data() + segment.first_op, form.ops.data() + segment.end_op)) {
      LaneMask lanes = present;
      if (!op.guarded) [[likely]] {
        op.run(warp, op, lanes);
      } else {
        lanes = pass_guard(warp, op, lanes);
        if (lanes != 0) execute(warp, op, lanes);
      }
      const bool is_probed = op.probe != nullptr && probes && lanes != 0;
      if (is_probed) op.probe(warp, op, lanes);
      if (frame.unset.any() || (is_probed && warp.block->is_followed)) [[unlikely]] {
        path.pc = op.pc + 1;
        count(executed, path.pc - pc);
        return false;
      }
    }
    count(executed, segment.end_pc - pc);
    pc = segment.end_pc;
    if (segment.control == Control::none || pc >= meeting) continue;
    count(executed, 1);
    const LaneMask lanes = segment.guarded ? present & read_mask(warp, segment.guard) : present;
    if (lanes == 0) {
      ++pc;
    } else if (segment.control == Control::branch && lanes == present) {
      pc = segment.target;
      if (executed >= turn_end) break;
    } else {
      path.pc = pc;
      transfer(warp, path, frame.routine->ops[pc], lanes);
      return true;
    }
  }
  path.pc = pc;
  add_path(warp, std::move(path));
  return true;
}

/// Runs one path until it needs the scheduler, catches up with another path, or has used the turn.
template <bool is_traced>
void run_path(Warp& warp, Path path, std::uint64_t turn_end) {
  std::uint32_t meeting = UINT32_MAX;
  for (const Path& other : warp.paths) {
    if (other.frame == path.frame && other.pc > path.pc) meeting = std::min(meeting, other.pc);
  }
  warp.enter(*path.frame);
  if (path.frame->runs_short_form) {
    if (run_short_form(warp, path, meeting, turn_end)) return;
    expand(warp);
  }
  const Op* ops = path.frame->routine->ops.data();
  std::uint64_t& executed = warp.grid->outcome.warp_instructions;
  while (path.pc < meeting) {
    const Op& op = ops[path.pc];
    if constexpr (is_traced) {
      if (executed >= turn_end && warp.grid->request.schedule.is_interleaved) break;
      for (Tracer* tracer : warp.grid->request.tracers) tracer->before(warp, path, op);
    }
    if (warp.block->is_followed) warp.grid->follower->before(warp, op, path.lanes);
    count(executed, 1);
    const LaneMask lanes = op.guarded ? pass_guard(warp, op, path.lanes) : path.lanes;
    if (lanes == 0) {
      ++path.pc;
    } else if (op.control == Control::none) {
      execute(warp, op, lanes);
      look_at_result(warp, op, lanes);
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
  if (warp.paths.size() == 1) return warp.paths.begin();
  if (const Schedule& schedule = warp.grid->request.schedule; schedule.splits_warps) {
    return std::ranges::min_element(warp.paths, {}, [&](const Path& path) {
      return std::tuple(path.wait != Wait::none, path.yielded, schedule.is_reversed ? ~path.lanes : path.lanes);
    });
  }
  return std::ranges::min_element(warp.paths, {}, [](const Path& path) {
    return std::tuple(path.wait != Wait::none, path.yielded, UINT32_MAX - path.frame->depth, path.pc);
  });
}

}  // namespace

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

void merge_paths(Warp& warp) {
  if (warp.paths.size() == 1) return;
  for (Path& path : std::exchange(warp.paths, {})) add_path(warp, std::move(path));
}

std::uint32_t grow_frame(Warp& warp, const Op& op, LaneMask lanes, std::uint64_t size, std::uint32_t alignment) {
  Frame& frame = *warp.frame;
  const std::uint32_t start = align_up(frame.local_end, alignment);
  if (size > INT32_MAX || is_too_deep(*warp.grid, frame.depth, start + size))
    warp.end_launch(op, lanes, End::stack_overflow);
  frame.local_end = start + size;
  if (frame.local_end > warp.local_stride) grow_local_memory(warp, frame.local_end);
  mark_local(warp, lanes, start, size, shadow::never_written);
  return start;
}

void start_warp(Warp& warp) {
  warp.live = warp.present;
  warp.polls = {};
  warp.fused = warp.fused_stored = 0;
  const auto start = [&](LaneMask lanes) {
    warp.paths.push_back({lanes, 0, make_frame(warp, warp.grid->sites.entry(), 0, 0, lanes)});
  };
  if (!warp.grid->request.schedule.splits_warps) return start(warp.live);
  // Paths merge only within a frame.
  for_each_lane(warp.live, [&](std::uint32_t lane) { start(lane_bit(lane)); });
}

Turn run_turn(Warp& warp) {
  const std::uint64_t& executed = warp.grid->outcome.warp_instructions;
  const LaunchRequest& request = warp.grid->request;
  const std::uint64_t turn_end = executed + (request.schedule.is_interleaved ? 1 : turn_length);
  const auto run = warp.grid->is_traced ? run_path<true> : run_path<false>;
  Turn turn = Turn::idle;
  while (!warp.paths.empty()) {
    const auto next = next_path(warp);
    if (next->wait != Wait::none) {
      // Lanes that wait for an mbarrier may yet come.
      const bool has_hope = std::ranges::count(warp.paths, Wait::phase, &Path::wait) != 0;
      const Patience patience = has_hope ? Patience::wait : Patience::give_up;
      if (complete_matrix_operation(warp, patience) || complete_collective(warp, patience)) continue;
      break;
    }
    if (executed > request.budget) {
      warp.enter(*next->frame);
      warp.end_launch(next->frame->routine->ops[next->pc], next->lanes, End::over_budget);
    }
    if (executed >= turn_end) {
      next->yielded = warp.paths.size() > 1;
      return turn;
    }
    // Once every path has yielded, a new round begins.
    if (next->yielded) {
      for (Path& path : warp.paths) path.yielded = false;
      if (turn == Turn::spun) return turn;
    }
    Path path = std::move(*next);
    warp.paths.erase(next);
    run(warp, std::move(path), turn_end);
    turn = std::exchange(warp.spun, false) || turn == Turn::spun ? Turn::spun : Turn::ran;
  }
  return turn == Turn::idle ? Turn::idle : Turn::ran;
}

}  // namespace warpstep::simulator
