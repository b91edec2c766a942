#include "core/estimate/limits.h"

#include <cmath>
#include <limits>

#include "core/estimate/dram.h"
#include "core/estimate/roofs.h"

namespace warpstep::estimate {
namespace {

using LimitTimes = std::array<double, time_limit_count>;

/// A launch that takes fewer empty launches than this is too small to be timed.
constexpr double small_launch = 5;

/// Parts of a GPU overlap their work imperfectly, so the time is the 3-norm of theirs: two equal ones give 1.26 times
/// one. The root is found by Newton's method, since C libraries differ in the last bit of theirs.
double norm_of(std::initializer_list<double> times) {
  constexpr int iterations = 10;
  const double longest = std::max(times);
  if (longest == 0) return 0;
  double cubes = 0;
  for (const double time : times) cubes += (time / longest) * (time / longest) * (time / longest);
  double root = 1;
  for (int i = 0; i < iterations; ++i) root = (2 * root + cubes / (root * root)) / 3;
  return longest * root;
}

class Limits {
 public:
  Limits(const LaunchWork& launch, const GpuModel& gpu, const DramWork& dram)
      : launch_(launch),
        gpu_(gpu.figures),
        blocks_(static_cast<double>(launch.blocks)),
        blocks_each_(std::ceil(blocks_ / gpu.resources.multiprocessors)) {
    at(TimeLimit::launch) = gpu_.kernel_seconds;
    at(TimeLimit::block_starts) = blocks_ / gpu_.blocks_per_second;
    find_pipes();
    find_memory(dram);
    find_latency(dram);
  }

  const LimitTimes& times() const { return times_; }
  double resident_warps() const {
    return std::min<double>(blocks_each_, launch_.resident_blocks) * launch_.block_warps;
  }
  /// Without the launch's fixed cost.
  double combined() const { return norm_of({throughput_, of(TimeLimit::latency), of(TimeLimit::block_starts)}); }
  double throughput() const { return throughput_; }

 private:
  double& at(TimeLimit limit) { return times_[static_cast<std::size_t>(limit)]; }
  double of(TimeLimit limit) const { return times_[static_cast<std::size_t>(limit)]; }
  double seconds(double cycles) const { return cycles / gpu_.cycles_per_second; }
  /// On the multiprocessor that gets most.
  double busiest(Count count) const {
    return std::max(launch_.most[count], launch_.total.counts[count] / blocks_ * blocks_each_);
  }

  void find_pipes() {
    using enum TimeLimit;
    // A warp stays with one of a multiprocessor's four schedulers.
    const double warps = blocks_each_ * launch_.block_warps;
    const double imbalance = 4 * std::ceil(warps / 4) / warps;
    const auto time = [&](double instructions, double rate) { return seconds(imbalance * instructions / rate); };
    at(issue) = time(busiest(Count::issue), gpu_.issue_rate);
    at(fp32) = time(busiest(Count::fp32), gpu_.fp32_rate) + time(busiest(Count::fp16), gpu_.fp16_rate);
    at(fp64) = time(busiest(Count::fp64), gpu_.fp64_rate);
    const double logic = busiest(Count::logic);
    const double multiplies = busiest(Count::multiplies);
    at(integer) =
        time(std::max({logic, multiplies, (logic + multiplies + busiest(Count::additions)) / 2}), gpu_.integer_rate);
    at(special) = time(busiest(Count::special), gpu_.special_rate);
    at(tensor) = time(busiest(Count::tensor_flops), gpu_.tensor_flop_rate);
    throughput_ = std::max({of(issue), of(fp32), of(fp64), of(integer), of(special), of(tensor)});
  }

  void find_memory(const DramWork& dram_work) {
    using enum TimeLimit;
    const Counts& total = launch_.total.counts;
    at(shared_memory) = seconds(busiest(Count::shared_cycles));
    at(l1) = seconds(busiest(Count::l1_cycles));
    const double loads = std::max(sector_bytes * total[Count::load_sectors] / gpu_.l2_bytes_per_second,
                                  total[Count::load_lines] / gpu_.l2_scattered_loads_per_second);
    const double stores = std::max(sector_bytes * total[Count::store_sectors] / gpu_.l2_store_bytes_per_second,
                                   total[Count::store_lines] / gpu_.l2_scattered_stores_per_second);
    // A multiprocessor asks for one line at a time, and sends a store's address apart from its data.
    const double own_loads =
        std::max(busiest(Count::load_sectors), line_bytes / sector_bytes * busiest(Count::load_lines)) /
        gpu_.l2_sector_rate;
    const double own_stores =
        std::max(busiest(Count::store_sectors), 2 * busiest(Count::store_lines)) / gpu_.l2_store_sector_rate;
    at(l2) = std::max({loads + stores, seconds(own_loads), seconds(own_stores)});
    at(dram) = dram_work.seconds;
    const double in_shared = seconds(busiest(Count::shared_atomic_cycles));
    const double in_global =
        std::max(launch_.atomic_seconds, total[Count::atomic_sectors] / gpu_.scattered_atomics_per_second);
    at(atomics) = std::max(in_shared, in_global);
    throughput_ =
        norm_of({throughput_, of(shared_memory) + of(l1) + in_shared, std::max({of(l2), of(dram), in_global})});
  }

  void find_latency(const DramWork& dram) {
    const double cold_share =
        std::min(1.0, dram.read_sectors / std::max(1.0, launch_.total.counts[Count::load_sectors]));
    const auto blend = [&](Cycles time) { return time.warm + cold_share * (time.cold - time.warm); };
    const double waves = std::ceil(blocks_each_ / launch_.resident_blocks);
    at(TimeLimit::latency) = seconds(std::max(blend(launch_.longest), waves * blend(launch_.total.duration) / blocks_));
  }

  const LaunchWork& launch_;
  const GpuFigures& gpu_;
  double blocks_;
  double blocks_each_;
  LimitTimes times_{};
  double throughput_ = 0;
};

LaunchWork without_bank_conflicts(LaunchWork launch) {
  for (Counts* counts : {&launch.total.counts, &launch.most})
    (*counts)[Count::shared_cycles] -= (*counts)[Count::conflict_cycles];
  return launch;
}

LaunchWork coalesced(LaunchWork launch) {
  const auto pack = [](double& sectors, double& lines, double bytes) {
    sectors = std::min(sectors, bytes / sector_bytes);
    lines = std::min(lines, bytes / line_bytes);
  };
  for (Counts* all : {&launch.total.counts, &launch.most}) {
    Counts& counts = *all;
    counts[Count::l1_cycles] -= counts[Count::uncoalesced_cycles];
    pack(counts[Count::load_sectors], counts[Count::load_lines], counts[Count::load_bytes]);
    pack(counts[Count::store_sectors], counts[Count::store_lines], counts[Count::store_bytes]);
  }
  for (auto& [start, buffer] : launch.total.buffers) {
    for (BufferUse* use : {&buffer.reads, &buffer.writes}) {
      pack(use->sectors, use->lines, use->bytes);
      use->far_sectors = 0;
    }
  }
  return launch;
}

}  // namespace

TimeEstimate time_of(const LaunchWork& launch, const GpuModel& gpu, const L2Contents& l2) {
  const DramWork dram = dram_work_of(launch.total, gpu.figures, l2);
  const Limits limits(launch, gpu, dram);
  TimeEstimate estimate{
      .gpu = gpu.name,
      .seconds = gpu.figures.kernel_seconds + limits.combined(),
      .limit_seconds = limits.times(),
      .bound = static_cast<TimeLimit>(std::ranges::max_element(limits.times()) - limits.times().begin()),
      .basis = launch.basis,
      .data_bytes = dram.data_bytes,
      .dram_bytes = dram.bytes,
      .peak_bytes_per_second = gpu.figures.dram_bytes_per_second,
      .busy_share = std::min(1.0, static_cast<double>(launch.blocks) / gpu.resources.multiprocessors),
      .resident_warps = limits.resident_warps()};
  const auto flops = [&](Arithmetic arithmetic) { return launch.total.counts[flops_of(arithmetic)]; };
  for (const Arithmetic arithmetic : arithmetics) estimate.flops += flops(arithmetic);
  estimate.arithmetic = std::ranges::max(
      arithmetics, {}, [&](Arithmetic arithmetic) { return flops(arithmetic) / peak_flops(gpu, arithmetic); });
  estimate.peak_flops_per_second = peak_flops(gpu, estimate.arithmetic);

  // Waste that is hidden by an idle GPU or by the launch's fixed cost would show on a larger input.
  const bool is_small = estimate.seconds < small_launch * gpu.figures.kernel_seconds || estimate.busy_share < 1;
  const std::uint64_t times =
      is_small ? 1 + std::uint64_t{gpu.resources.multiprocessors} * launch.resident_blocks / launch.blocks : 1;
  const LaunchWork full = launch.scaled(static_cast<double>(times), times * launch.blocks);
  const auto seconds_of = [&](const LaunchWork& work) {
    const Limits ideal(work, gpu, dram_work_of(work.total, gpu.figures, l2));
    return std::max(is_small ? ideal.throughput() : ideal.combined(), std::numeric_limits<double>::min());
  };
  const double seconds = seconds_of(full);
  estimate.coalescing_gain = std::max(0.0, 1 - seconds_of(coalesced(full)) / seconds);
  estimate.bank_conflict_gain = std::max(0.0, 1 - seconds_of(without_bank_conflicts(full)) / seconds);
  return estimate;
}

}  // namespace warpstep::estimate
