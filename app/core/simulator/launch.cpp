#include "core/simulator/launch.h"

#include <algorithm>

#include "core/simulator/device_runtime.h"
#include "core/simulator/warp_clocks.h"

namespace warpstep::simulator {
namespace {

/// As many as an H100 holds at once. A block that waits for a later one than that would wait for ever there too.
constexpr std::uint64_t max_resident_warps = 132 * 64;
constexpr std::size_t interleaved_blocks = 8;

void run_blocks(Grid& grid) {
  const LaunchRequest& request = grid.request;
  const std::uint64_t end = std::min(request.end_block, request.grid.count());
  const std::uint64_t total = end - std::min(end, request.first_block);
  const auto number_of = [&](std::uint64_t turn) {
    return request.schedule.is_reversed ? end - 1 - turn : request.first_block + turn;
  };
  std::deque<Block> seats;
  std::uint64_t started = 0;
  std::uint64_t finished = 0;
  std::uint64_t next_progress = progress_interval;
  for (std::size_t wanted = request.schedule.is_interleaved ? interleaved_blocks : 1; finished < total;) {
    while (seats.size() < wanted && started < total) seats.emplace_back(grid, seats.size()).start(number_of(started++));
    bool all_wait = true;
    for (Block& block : seats) {
      if (block.live_threads() == 0) continue;
      const Slice slice = run_slice(block);
      all_wait &= slice == Slice::waits_on_memory;
      if (slice == Slice::finished) ++finished;
      if (slice == Slice::finished && started < total) block.start(number_of(started++));
      if (grid.outcome.warp_instructions < next_progress || !request.on_progress) continue;
      next_progress = grid.outcome.warp_instructions + progress_interval;
      if (slice != Slice::finished && request.on_long_block) request.on_long_block(block.whereabouts());
      request.on_progress(finished);
    }
    if (all_wait && request.keeper != nullptr) request.keeper->before_second_seat();
    if (all_wait) wanted = std::min<std::size_t>(2 * wanted, max_resident_warps / seats.front().warps.size());
  }
}

Outcome run_grid(const Kernel& kernel, const LaunchRequest& request, WarpClocks& clocks) {
  Grid grid{kernel, request};
  grid.clocks = &clocks;
  copy_arguments(grid);
  try {
    run_blocks(grid);
  } catch (const LaunchEnded&) {  // NOLINT(bugprone-empty-catch): the outcome holds the reason.
  }
  grid.outcome.unset_reads = grid.origins.those_that_mattered();
  clocks.report(grid.outcome);
  return std::move(grid.outcome);
}

}  // namespace

void copy_arguments(Grid& grid) {
  const std::vector<Extent>& extents = grid.kernel.entry().parameters;
  const std::vector<Bytes>& arguments = grid.request.arguments;
  grid.parameters.resize(grid.kernel.parameter_size);
  grid.parameter_buffer = {
      .range = {window::param, grid.parameters.size()}, .bytes = grid.parameters.data(), .storage = Storage::local};
  for (std::size_t i = 0; i < std::min(arguments.size(), extents.size()); ++i) {
    std::copy_n(arguments[i].begin(), std::min<std::size_t>(extents[i].size, arguments[i].size()),
                grid.parameters.begin() + extents[i].offset);
  }
}

Outcome run_launch(const Kernel& kernel, const LaunchRequest& request) {
  if (request.device_runtime == nullptr && uses_device_runtime(kernel)) {
    DeviceRuntime runtime(*request.memory);
    LaunchRequest with_runtime = request;
    with_runtime.memory = with_runtime.device_runtime = &runtime;
    return run_launch(kernel, with_runtime);
  }
  WarpClocks clocks(request.clock);
  if (!kernel.reads_clock) return run_grid(kernel, request, clocks);
  LaunchRequest timed = request;
  timed.tracers.push_back(&clocks);
  timed.observers.push_back(&clocks);
  return run_grid(kernel, timed, clocks);
}

Status status_of(End end) {
  switch (end) {
    case End::illegal_address: return 700;
    case End::deadlock: return 702;
    case End::assertion: return 710;
    case End::misaligned_address: return 716;
    case End::trap:
    case End::stack_overflow: return 719;
    default: return 0;
  }
}

}  // namespace warpstep::simulator
