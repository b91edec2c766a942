#include "core/estimate/memory_system.h"

#include <cmath>
#include <utility>

#include "core/checks/requests.h"
#include "core/checks/traffic.h"

namespace warpstep::estimate {
namespace {

using checks::sector_size;
using simulator::for_each_lane;
using simulator::WarpAccess;

constexpr auto line_size = static_cast<std::uint32_t>(line_bytes);
constexpr std::uint8_t all_sectors = 0b1111;
/// This many neighbouring lines are in one slice of the L2 cache, which does its atomic operations one by one.
constexpr std::uint32_t lines_per_queue = 4;
/// The texture unit serves four lanes in a cycle, and a filtered fetch makes up to four requests here.
constexpr double texture_cycles = 4;

MemoryUse use_of(const WarpAccess& access) {
  return access.also_reads ? MemoryUse::atomic : access.kind == AccessKind::read ? MemoryUse::load : MemoryUse::store;
}

struct Wavefronts {
  double needed = 1;
  double ideal = 1;
};

Wavefronts wavefronts_of(const WarpAccess& access, std::uint32_t size, MemoryUse use) {
  const simulator::LaneMask lanes = access.actor.lanes;
  const bool is_one_run = std::has_single_bit(lanes & ~(access.neighbours.follows | access.neighbours.repeats));
  if (is_one_run && size <= checks::bank_width && use != MemoryUse::atomic) return {};
  const Requests requests = checks::plan_wavefronts(lanes, access.offsets, size, use).requests;
  return {static_cast<double>(requests.pieces), static_cast<double>(requests.ideal_pieces)};
}

bool is_uniform(const WarpAccess& access) {
  const std::uint64_t first = access.offsets[simulator::first_lane(access.actor.lanes)];
  bool is_same = true;
  for_each_lane(access.actor.lanes & ~access.neighbours.repeats,
                [&](std::uint32_t lane) { is_same &= access.offsets[lane] == first; });
  return is_same;
}

/// Where ptxas can see that all lanes have one address, it combines their integers first, and one lane updates memory.
bool is_aggregated(const WarpAccess& access, const MemorySystem::Origin& origin) {
  const ptx::Instruction& in = *access.actor.op.source;
  return origin.address == Source::uniform && is_uniform(access) && is_on_integers(access.actor.op) && !in.has("cas") &&
         !in.has("exch");
}

}  // namespace

double& FillCounter::at(double weight) {
  // Multiplying and dividing a weight leaves it slightly changed.
  constexpr double slack = 1.001;
  while (stretches_.back().weight > weight * slack) {
    const Stretch ended = stretches_.back();
    stretches_.pop_back();
    fills_ += (fills_ - ended.start) * (ended.weight / std::max(weight, stretches_.back().weight) - 1);
  }
  if (weight > stretches_.back().weight * slack) stretches_.push_back({weight, fills_});
  return fills_;
}

void MemorySystem::start_block(Work& work, AtomicQueues& queues) {
  work_ = &work;
  queues_ = &queues;
  ++block_;
  earlier_fills_ = 0;
  for (FillCounter& fills : fills_) earlier_fills_ += std::exchange(fills, {}).at(1);
}

MemorySystem::Service MemorySystem::serve(const WarpAccess& access, const Origin& origin) {
  if (access.buffer.storage == Storage::shared) return serve_shared(access, origin);
  if (access.actor.op.space == ptx::StateSpace::constant) return serve_constant(access, origin);
  return serve_global(access, origin);
}

MemorySystem::Service MemorySystem::serve_shared(const WarpAccess& access, const Origin& origin) {
  const Cycles latency{gpu_.shared_latency, gpu_.shared_latency};
  const MachineOp& op = origin.op;
  if (access.also_reads) {
    const ptx::Instruction& in = *access.actor.op.source;
    // Hardware has no addition of floats or of 64 bits here, so the lanes retry a compare-and-swap until each has won.
    const bool retries = (!is_on_integers(access.actor.op) || access.size == 8) && !in.has("cas") && !in.has("exch");
    const bool counts_lanes = !retries && in.has("add") && in.operands.back().kind == ptx::OperandKind::integer &&
                              in.operands.back().value == 1;
    const double turns =
        is_aggregated(access, origin)
            ? 1
            : wavefronts_of(access, access.size, counts_lanes ? MemoryUse::load : MemoryUse::atomic).needed;
    const double cycles = turns * (retries ? gpu_.shared_float_atomic_cycles : gpu_.shared_atomic_cycles);
    work_->counts[Count::shared_atomic_cycles] += origin.weight * cycles;
    return {retries ? std::max(cycles, 2 * turns * gpu_.shared_latency) : cycles, latency};
  }
  bool is_joined = op.joined_size != 0;
  for_each_lane(is_joined ? access.actor.lanes : 0,
                [&](std::uint32_t lane) { is_joined &= access.offsets[lane] % op.joined_size == op.joined_offset; });
  if (is_joined && op.joined_offset != 0) {
    work_->counts[Count::issue] -= origin.weight;
    return {0, latency};
  }
  const Wavefronts wavefronts = wavefronts_of(access, is_joined ? op.joined_size : access.size, use_of(access));
  const double cycles = wavefronts.needed / gpu_.shared_wavefront_rate;
  work_->counts[Count::conflict_cycles] +=
      origin.weight * (wavefronts.needed - wavefronts.ideal) / gpu_.shared_wavefront_rate;
  work_->counts[Count::shared_cycles] += origin.weight * cycles;
  return {cycles, latency};
}

/// The constant cache serves one address at a time.
MemorySystem::Service MemorySystem::serve_constant(const WarpAccess& access, const Origin& origin) {
  if (access.actor.op.sources == 0) return {};
  const double addresses =
      is_uniform(access)
          ? 1
          : static_cast<double>(
                checks::count_sectors(access.actor.lanes, access.offsets, access.size, MemoryUse::load).bytes) /
                access.size;
  const double cycles = 2 * (addresses - 1);
  work_->counts[Count::l1_cycles] += origin.weight * cycles;
  return {cycles, {gpu_.shared_latency, gpu_.shared_latency}};
}

MemorySystem::Chances MemorySystem::visit(Line& line, std::uint32_t warp, double fills) const {
  Chances kept;
  if (line.block != block_) {
    // The sample's last block stands for the one that was on this multiprocessor before.
    if (!neighbourhood_.has_earlier_blocks || line.block + 1 != block_ ||
        earlier_fills_ * line_size > neighbourhood_.l1_bytes)
      line.cached = 0;
    line.read = line.written = 0;
  } else if (line.warp == warp) {
    // Each resident warp has brought in about as much since as this one has.
    const double since = std::max(1.0, (fills - line.fills) * line_size * neighbourhood_.resident_warps);
    const double l1_share = std::min(1.0, neighbourhood_.l1_bytes / since);
    kept.in_l1 = l1_share * l1_share;
    kept.in_l2 = std::min(1.0, neighbourhood_.l2_bytes / since);
  }
  line.block = block_;
  line.warp = warp;
  line.fills = fills;
  return kept;
}

double MemorySystem::find_touches(const WarpAccess& access) {
  const Address base = access.buffer.range.begin;
  touches_.clear();
  double bytes = 0;
  access.for_each_range([&](std::uint64_t offset, std::uint64_t size) {
    bytes += static_cast<double>(size);
    for (Address sector = (base + offset) / sector_size; sector * sector_size < base + offset + size; ++sector) {
      const Address line = sector * sector_size / line_size;
      const auto touch = std::ranges::find(touches_.rbegin(), touches_.rend(), line, &Touch::line);
      (touch != touches_.rend() ? *touch : touches_.emplace_back(Touch{line})).sectors |=
          1U << sector % (line_size / sector_size);
    }
  });
  lines_touched_ += touches_.size();
  return bytes;
}

MemorySystem::Misses MemorySystem::look_up(const WarpAccess& access, const Origin& origin, BufferWork& buffer) {
  const bool writes = access.kind == AccessKind::write;
  const bool passes_l1 = writes || access.actor.op.control == simulator::Control::poll;
  // A block that has read all of a small buffer has it in the cache, also where a loop's iterations were skipped.
  const double twice_size = 2 * static_cast<double>(buffer.range.size);
  const bool is_all_cached = twice_size < neighbourhood_.l1_bytes && buffer.reads.sectors * sector_size > twice_size;
  double& fills = fills_[access.actor.warp].at(origin.weight);
  const double fills_before = fills;
  Misses misses;
  for (const Touch& touch : touches_) {
    Line& line = lines_[touch.line];
    const Chances kept = visit(line, access.actor.warp, fills_before);
    if (is_all_cached) line.cached = all_sectors;
    const double lost = passes_l1 ? 1 : 1 - kept.in_l1;
    const int fresh = std::popcount<unsigned>(touch.sectors & ~line.cached);
    const double sectors = fresh + lost * std::popcount<unsigned>(touch.sectors & line.cached);
    misses.sectors += sectors;
    misses.lines += fresh > 0 ? 1 : lost;
    misses.far_sectors += origin.address == Source::global_memory ? sectors : sectors * (1 - kept.in_l2);
    fills += line.cached == 0 ? 1 : 1 - kept.in_l1;
    line.cached |= touch.sectors;
    const auto note = [&](BufferUse& use, std::uint8_t& used) {
      use.sectors += origin.weight * std::popcount<unsigned>(touch.sectors & ~used);
      use.lines += used == 0 ? origin.weight : 0;
      use.lowest = std::min(use.lowest, touch.line * line_size);
      use.highest = std::max(use.highest, (touch.line + 1) * line_size - 1);
      used |= touch.sectors;
    };
    if (!writes || access.also_reads) note(buffer.reads, line.read);
    if (writes) note(buffer.writes, line.written);
  }
  return misses;
}

MemorySystem::Service MemorySystem::serve_global(const WarpAccess& access, const Origin& origin) {
  BufferWork& buffer =
      work_->buffers.try_emplace(access.buffer.range.begin, BufferWork{access.buffer.range}).first->second;
  const bool is_store = use_of(access) == MemoryUse::store;
  const double weight = origin.weight;
  const double bytes = find_touches(access);
  const Misses misses = look_up(access, origin, buffer);
  BufferUse& use = is_store ? buffer.writes : buffer.reads;
  use.bytes += weight * bytes;
  use.far_sectors += weight * misses.far_sectors;
  Counts& counts = work_->counts;
  if (access.also_reads) {
    buffer.writes.bytes += weight * bytes;
    queue_atomics(access, origin);
  } else {
    counts[is_store ? Count::store_sectors : Count::load_sectors] += weight * misses.sectors;
    counts[is_store ? Count::store_lines : Count::load_lines] += weight * misses.lines;
    counts[is_store ? Count::store_bytes : Count::load_bytes] += weight * bytes;
  }
  double cycles = texture_cycles;
  if (!checks::uses_texels(access.actor.op)) {
    // The L1 cache has the banks of shared memory.
    const Wavefronts wavefronts = wavefronts_of(access, access.size, is_store ? MemoryUse::store : MemoryUse::load);
    cycles = std::max(static_cast<double>(touches_.size()) / gpu_.l1_line_rate,
                      wavefronts.needed / gpu_.shared_wavefront_rate);
    counts[Count::uncoalesced_cycles] += weight * std::max(0.0, cycles - wavefronts.ideal / gpu_.shared_wavefront_rate);
  }
  counts[Count::l1_cycles] += weight * cycles;
  const Cycles hit{gpu_.l1_latency, gpu_.l1_latency};
  return {cycles, hit + (Cycles{gpu_.l2_latency, gpu_.dram_latency} - hit) * std::min(1.0, misses.lines)};
}

/// The threads' local memory is interleaved word by word, so the lanes that use one offset share a line.
MemorySystem::Service MemorySystem::serve_local(const simulator::Op& op, simulator::LaneMask lanes,
                                                const simulator::Lanes<std::uint64_t>& offsets, const Origin& origin) {
  checks::LaneAddresses words;
  checks::LaneAddresses starts;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    starts[lane] = offsets[lane] / checks::bank_width * line_size;
    words[lane] = starts[lane] + lane * checks::bank_width;
  });
  const double times = std::max(1U, op.count * op.size / checks::bank_width);
  const auto sectors_in = [&](const checks::LaneAddresses& addresses) {
    return times *
           static_cast<double>(checks::count_sectors(lanes, addresses, checks::bank_width, MemoryUse::load).pieces);
  };
  const double lines = sectors_in(starts);
  const double cycles = std::max(times, lines / gpu_.l1_line_rate);
  work_->counts[Count::l1_cycles] += origin.weight * cycles;
  if (origin.op.ordering == Ordering::store) {
    const double sectors = sectors_in(words);
    work_->counts[Count::store_lines] += origin.weight * lines;
    work_->counts[Count::store_sectors] += origin.weight * sectors;
    // No layout of global memory would change these.
    work_->counts[Count::store_bytes] += origin.weight * lines * line_size;
  }
  return {cycles, {gpu_.l1_latency, gpu_.l1_latency}};
}

void MemorySystem::queue_atomics(const WarpAccess& access, const Origin& origin) {
  const Address base = access.buffer.range.begin;
  const simulator::LaneMask lanes = is_aggregated(access, origin)
                                        ? simulator::lane_bit(simulator::first_lane(access.actor.lanes))
                                        : access.actor.lanes;
  const double sector_seconds = sector_bytes / line_bytes / gpu_.same_line_atomics_per_second;
  const double turn_seconds =
      is_on_integers(access.actor.op) ? sector_seconds : 1 / gpu_.same_address_atomics_per_second;
  for (const Touch& touch : touches_) {
    simulator::LaneMask within = 0;
    for_each_lane(lanes, [&](std::uint32_t lane) {
      within |= (base + access.offsets[lane]) / line_size == touch.line ? simulator::lane_bit(lane) : 0;
    });
    // The lanes with one address take turns, and each turn is a request for the sectors that still have a lane.
    const auto turns = static_cast<double>(
        checks::plan_wavefronts(within, access.offsets, checks::bank_width, MemoryUse::atomic).requests.pieces);
    const auto sectors =
        static_cast<double>(checks::count_sectors(within, access.offsets, access.size, MemoryUse::atomic).pieces);
    (*queues_)[touch.line / lines_per_queue] +=
        origin.weight * std::max(turns * turn_seconds, sectors * sector_seconds);
    work_->counts[Count::atomic_sectors] += origin.weight * sectors;
  }
}

}  // namespace warpstep::estimate
