#include "core/speed/tally.h"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "core/checks/traffic.h"
#include "core/model/kernel_run.h"

namespace warpstep::speed {
namespace {

constexpr std::chrono::milliseconds progress_interval(200);

/// Of several that point into the allocation, the nearest below `address`. Equal ones are all named: "a/b".
std::string parameter_for(const Launch& launch, AddressRange holder, Address address) {
  std::string name;
  Address best = 0;
  for (const Argument& argument : launch.arguments) {
    Address pointer = 0;
    if (argument.bytes.size() != sizeof pointer) continue;
    std::memcpy(&pointer, argument.bytes.data(), sizeof pointer);
    if (!holder.contains(pointer) || (!name.empty() && address - pointer > address - best)) continue;
    if (pointer != best) name.clear();
    if (!name.empty()) name += '/';
    name += argument.name;
    best = pointer;
  }
  return name;
}

double ratio(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

std::size_t LineCounts::worst_access() const {
  const auto rank = [](const AccessCounts& access) {
    return std::tuple(is_wasteful(access.requests), excess(access.requests), access.requests.pieces);
  };
  return std::ranges::max_element(accesses, {}, rank) - accesses.begin();
}

void Tally::add(const Traffic& traffic, const Launch& launch, const Sources& sources) {
  warps += launch.shape.grid.count() * ((launch.shape.block.count() + simulator::warp_size - 1) / simulator::warp_size);
  bytes_read += traffic.bytes_read;
  bytes_written += traffic.bytes_written;
  std::map<SourceLocation, std::size_t> known;
  for (const auto& [location, line] : lines) known[location] = line.accesses.size();
  for (const TracedCounts& place : traffic.places) {
    total += place.counts;
    const SourceLocation location = locate(place.trace, sources);
    if (!location.known()) continue;
    LineCounts& line = lines[location];
    line.counts += place.counts;
    for (AccessCounts access : place.accesses) {
      if (!access.is_shared) {
        access.variable =
            parameter_for(launch, access.holder, access.worst.addresses[simulator::first_lane(access.worst.lanes)]);
      }
      // An earlier launch's access of the same array stands for this one's too.
      const auto earlier = std::span(line.accesses).first(known[location]);
      const auto same = std::ranges::find_if(earlier, [&](const AccessCounts& other) {
        return other.is_shared == access.is_shared && other.use == access.use && other.variable == access.variable;
      });
      if (same == earlier.end()) {
        line.accesses.push_back(std::move(access));
        continue;
      }
      if (excess(access.requests) > excess(same->requests)) same->worst = access.worst;
      same->requests += access.requests;
    }
  }
}

std::vector<KindCounts> kinds_in(const TrafficCounts& counts) {
  std::vector<KindCounts> kinds;
  for (const MemoryUse use : memory_uses) {
    if (counts.global[use].count != 0) kinds.push_back({false, use, counts.global[use]});
    if (counts.shared[use].count != 0) kinds.push_back({true, use, counts.shared[use]});
  }
  return kinds;
}

std::string name_of(bool is_shared, MemoryUse use) {
  const std::string space = is_shared ? "shared " : "global ";
  return space + (use == MemoryUse::load ? "load" : use == MemoryUse::store ? "store" : "atomic");
}

double pieces_per_request(const Requests& requests) { return ratio(requests.pieces, requests.count); }

double ideal_per_request(const Requests& requests) { return ratio(requests.ideal_pieces, requests.count); }

double active_share(const TrafficCounts& counts) {
  return ratio(counts.active_lanes, counts.instructions * simulator::warp_size);
}

Traffic count_traffic(const replay::Replay& replay, const std::stop_token& stop,
                      const std::function<void(Traffic, double)>& on_progress) {
  const std::vector<CapturedBuffer>& buffers = replay.capture().buffers;
  checks::TrafficCounter counter(replay.kernel(), [&](RegionId id) {
    const auto buffer = std::ranges::find(buffers, id, &CapturedBuffer::id);
    return buffer != buffers.end() && buffer->space == Space::constant;
  });
  checks::Footprint footprint;
  simulator::LaunchRequest request{.observers = {&footprint}};
  counter.watch(request);
  using Clock = std::chrono::steady_clock;
  request.on_progress = [&, due = Clock::now() + progress_interval](std::uint64_t blocks_done) mutable {
    if (!on_progress || Clock::now() < due) return;
    on_progress(counter.result({}, false), ratio(blocks_done, replay.blocks()));
    due = Clock::now() + progress_interval;
  };
  const simulator::Outcome outcome = replay.run(std::move(request), stop);
  return counter.result(footprint.usages(), outcome.end == simulator::End::finished);
}

std::string why_uncounted(const Launch& launch) {
  if (!launch.run) return launch.status != 0 ? "the launch was refused" : "the kernel never started";
  if (launch.traffic && launch.traffic->is_whole) return "";
  if (launch.run->fault != 0) return "the kernel did not run to its end";
  return launch.run->unchecked.empty() ? "it was not simulated to its end" : launch.run->unchecked;
}

}  // namespace warpstep::speed
