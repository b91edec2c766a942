#include "core/simulator/warp_clocks.h"

#include <algorithm>
#include <cmath>

#include "core/simulator/block.h"

namespace warpstep::simulator {
namespace {

/// Roughly the latencies of recent GPUs. Only their ratios matter, as the pace scales them.
constexpr double arithmetic_cycles = 4;
constexpr double shared_cycles = 28;
constexpr double global_cycles = 280;
constexpr double store_cycles = 8;
constexpr double barrier_cycles = 24;
/// Whatever the pace, so that two readings always differ.
constexpr double reading_cycles = 2;
/// Years, and far from the end of 64 bits.
constexpr double max_cycles = 1e18;

/// `left - right`, rounded once.
template <class T>
double signed_gap(T left, T right) {
  if constexpr (std::is_integral_v<T>) {
    const auto size = static_cast<double>(to_bits(std::max(left, right)) - to_bits(std::min(left, right)));
    return left < right ? -size : size;
  } else {
    return double{left} - right;
  }
}

template <class T>
double least_gap(const Warp& warp, const Op& op, LaneMask lanes) {
  const Lanes<T> left = read<T>(warp, op.slots[2]);
  const Lanes<T> right = read<T>(warp, op.slots[3]);
  double least = INFINITY;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    const double gap = signed_gap(left[lane], right[lane]);
    if (std::abs(gap) < std::abs(least)) least = gap;
  });
  return least;
}

/// For a `setp`: its left side less its right, in the lane where they are nearest.
double gap_of(const Warp& warp, const Op& op, LaneMask lanes) {
  const auto [type_class, size] = op.source->types().back();
  const auto by_size = [&]<class Narrow, class Wide>(Narrow, Wide) {
    return size == 8 ? least_gap<Wide>(warp, op, lanes) : least_gap<Narrow>(warp, op, lanes);
  };
  return type_class == ptx::TypeClass::floating         ? by_size(0.0F, 0.0)
         : type_class == ptx::TypeClass::signed_integer ? by_size(std::int32_t(), std::int64_t())
                                                        : by_size(std::uint32_t(), std::uint64_t());
}

}  // namespace

WarpClocks::BlockClocks& WarpClocks::clocks_of(BlockId block) {
  if (block.seat >= seats_.size()) seats_.resize(block.seat + 1);
  BlockClocks& clocks = seats_[block.seat];
  if (clocks.number != block.number) clocks = {block.number};
  return clocks;
}

WarpClocks::WarpClock& WarpClocks::clock_of(const Warp& warp) { return clocks_of(warp.block->id).warps[warp.index]; }

void WarpClocks::work(WarpClock& clock, double cycles) {
  clock.worked += cycles;
  most_worked_ = std::max(most_worked_, clock.worked);
}

std::uint64_t WarpClocks::read_cycles(Warp& warp, const Op& op, LaneMask lanes) {
  WarpClock& clock = clock_of(warp);
  const double skipped = clock.spin.on_read(warp.site(op), lanes, elapsed(clock) + reading_cycles);
  clock.waited = std::min(clock.waited + reading_cycles + skipped, max_cycles);
  if (skipped > 0) most_waited_ = std::max(most_waited_, clock.waited);
  const std::uint64_t wave = warp.block->id.number / setting_.wave_blocks;
  return setting_.first_cycle + wave * setting_.wave_cycles +
         static_cast<std::uint64_t>(std::min(elapsed(clock), 2 * max_cycles));
}

void WarpClocks::sleep(Warp& warp, std::uint32_t nanoseconds) {
  constexpr std::uint32_t longest_sleep = 1'000'000;
  WarpClock& clock = clock_of(warp);
  clock.waited += std::min(nanoseconds, longest_sleep) * setting_.cycles_per_nanosecond;
  // How often a thread sleeps while it waits for another says more about the simulator's schedule than about a GPU.
  if (warp.grid->global_polls == 0 && !warp.block->mbarriers) most_waited_ = std::max(most_waited_, clock.waited);
}

void WarpClocks::report(Outcome& outcome) const {
  outcome.worked_cycles = most_worked_ * setting_.pace;
  outcome.waited_cycles = most_waited_;
}

void WarpClocks::before(Warp& warp, const Path& path, const Op& op) {
  // An optimiser removes the moves, the calls and the local memory of a debug build.
  if (op.flow == Flow::copies || op.flow == Flow::own || op.control == Control::call || op.control == Control::ret ||
      op.reads_clock)
    return;
  WarpClock& clock = clock_of(warp);
  work(clock, arithmetic_cycles);
  if (op.control == Control::none && clock.spin.wants(warp.site(op)) && op.source->opcode == "setp")
    clock.spin.on_comparison(warp.site(op), gap_of(warp, op, path.lanes));
}

void WarpClocks::on_access(const WarpAccess& access) {
  WarpClock& clock = clocks_of(access.actor.block).warps[access.actor.warp];
  const bool reads = access.kind == AccessKind::read || access.also_reads;
  work(clock, !reads ? store_cycles : access.buffer.storage == Storage::shared ? shared_cycles : global_cycles);
  if (reads && access.actor.op.control == Control::poll && access.actor.op.may_wait) clock.spin.on_poll();
}

void WarpClocks::on_barrier(BlockId block) {
  Lanes<WarpClock>& warps = clocks_of(block).warps;
  WarpClock& latest = *std::ranges::max_element(warps, {}, [&](const WarpClock& clock) { return elapsed(clock); });
  work(latest, barrier_cycles);
  for (WarpClock& clock : warps) clock.worked = latest.worked, clock.waited = latest.waited;
}

}  // namespace warpstep::simulator
