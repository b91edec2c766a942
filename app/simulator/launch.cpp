#include "simulator/launch.h"

#include <algorithm>

#include "simulator/scheduler.h"

namespace warpstep::simulator {
namespace {

void set_special(Warp& warp, Special first, Dim3 value) {
  const auto at = static_cast<std::size_t>(first);
  warp.specials[at].fill(value.x);
  warp.specials[at + 1].fill(value.y);
  warp.specials[at + 2].fill(value.z);
}

/// Sets what is the same for every block.
void prepare_warp(Warp& warp, Block& block, std::uint32_t index) {
  const Dim3 shape = block.request.block;
  warp.block = &block;
  // No operation writes to a literal.
  warp.banks[static_cast<std::size_t>(Bank::constants)] = const_cast<std::uint32_t*>(block.kernel.constants.data());
  warp.banks[static_cast<std::size_t>(Bank::specials)] = warp.specials[0].data();
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) {
    const std::uint32_t thread = index * warp_size + lane;
    warp.specials[0][lane] = thread % shape.x;
    warp.specials[1][lane] = thread / shape.x % shape.y;
    warp.specials[2][lane] = thread / shape.x / shape.y;
  }
  set_special(warp, Special::ntid_x, shape);
  set_special(warp, Special::nctaid_x, block.request.grid);
  warp.specials[static_cast<std::size_t>(Special::warpid)].fill(index);
  warp.specials[static_cast<std::size_t>(Special::dynamic_shared_size)].fill(block.request.dynamic_shared_size);
}

void run_block(Block& block, std::vector<Warp>& warps) {
  std::ranges::fill(block.shared, 0);
  std::uint64_t threads_left = block.request.block.count();
  for (Warp& warp : warps) {
    set_special(warp, Special::ctaid_x, block.index);
    start_warp(warp, threads_left >= warp_size ? all_lanes : lane_bit(threads_left) - 1);
    threads_left -= std::min<std::uint64_t>(threads_left, warp_size);
  }
  while (std::ranges::any_of(warps, [](const Warp& warp) { return warp.live != 0; })) {
    bool any_ran = false;
    for (Warp& warp : warps) any_ran |= run_turn(warp);
    if (any_ran) continue;
    // Every thread is at a barrier or has exited, and hardware counts an exited thread as arrived.
    for (Warp& warp : warps) release_barrier(warp);
    block.barrier_arrivals = block.barrier_votes = 0;
  }
}

}  // namespace

Outcome run_launch(const Kernel& kernel, const LaunchRequest& request) {
  Outcome outcome;
  Block block{kernel, request, outcome};
  block.shared.resize(std::size_t{kernel.static_shared_size} + request.dynamic_shared_size);
  block.parameters.resize(kernel.parameter_size);
  for (std::size_t i = 0; i < std::min(request.arguments.size(), kernel.entry().parameters.size()); ++i) {
    const Extent extent = kernel.entry().parameters[i];
    std::copy_n(request.arguments[i].begin(), std::min<std::size_t>(extent.size, request.arguments[i].size()),
                block.parameters.begin() + extent.offset);
  }
  std::vector<Warp> warps((request.block.count() + warp_size - 1) / warp_size);
  for (std::uint32_t index = 0; index < warps.size(); ++index) prepare_warp(warps[index], block, index);

  try {
    const Dim3 grid = request.grid;
    for (std::uint64_t n = 0; n < grid.count(); ++n) {
      block.index = {static_cast<std::uint32_t>(n % grid.x), static_cast<std::uint32_t>(n / grid.x % grid.y),
                     static_cast<std::uint32_t>(n / grid.x / grid.y)};
      run_block(block, warps);
    }
  } catch (const LaunchEnded&) {  // NOLINT(bugprone-empty-catch): the outcome holds the reason.
  }
  return outcome;
}

Status status_of(End end) {
  switch (end) {
    case End::illegal_address: return 700;
    case End::assertion: return 710;
    case End::misaligned_address: return 716;
    case End::trap:
    case End::stack_overflow: return 719;
    default: return 0;
  }
}

}  // namespace warpstep::simulator
