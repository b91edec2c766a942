#include "core/course/measures.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/model/traffic.h"
#include "core/model/value.h"

namespace warpstep::course {
namespace {

TrafficCounts traffic(const Activity& activity) {
  TrafficCounts total;
  for (const Launch* launch : activity.launches) {
    if (!launch->traffic) continue;
    for (const TracedCounts& place : launch->traffic->places) total += place.counts;
  }
  return total;
}

template <MemoryUse Use, std::uint64_t Requests::*Field>
double global(const Activity& activity) {
  return static_cast<double>(traffic(activity).global[Use].*Field);
}

template <std::uint64_t Requests::*Field>
double shared(const Activity& activity) {
  return static_cast<double>(traffic(activity).shared.all().*Field);
}

double instructions(const Activity& activity) { return static_cast<double>(traffic(activity).instructions); }

double active_lanes(const Activity& activity) {
  return 100 * static_cast<double>(traffic(activity).active_lanes) / (32 * std::max(1.0, instructions(activity)));
}

double launches(const Activity& activity) { return static_cast<double>(activity.launches.size()); }

double threads(const Activity& activity) {
  double sum = 0;
  for (const Launch* launch : activity.launches)
    sum += static_cast<double>(launch->shape.grid.count()) * static_cast<double>(launch->shape.block.count());
  return sum;
}

double streams(const Activity& activity) {
  std::set<std::uint64_t> used;
  for (const Call* call : activity.calls) {
    if (call->kind == CallKind::launch && call->order.stream != 0) used.insert(call->order.stream);
  }
  return static_cast<double>(used.size());
}

double default_stream_work(const Activity& activity) {
  return static_cast<double>(std::ranges::count_if(activity.calls, [](const Call* call) {
    return (call->kind == CallKind::launch || call->kind == CallKind::copy) && call->order.stream == 0;
  }));
}

double pageable_bytes(const Activity& activity) {
  double sum = 0;
  for (const Call* call : activity.calls) {
    if (call->kind == CallKind::copy && (call->order.from == Space::heap || call->order.to == Space::heap))
      sum += static_cast<double>(call->bytes);
  }
  return sum;
}

double host_waits(const Activity& activity) {
  // Releasing memory waits too, but only once the work is over.
  return static_cast<double>(std::ranges::count_if(activity.calls, [](const Call* call) {
    return call->order.wait != HostWait::none && call->kind != CallKind::release;
  }));
}

constexpr auto table = std::to_array<Measure>({
    {"load_sectors", "Sectors loaded from global memory", global<MemoryUse::load, &Requests::pieces>},
    {"store_sectors", "Sectors stored to global memory", global<MemoryUse::store, &Requests::pieces>},
    {"load_requests", "Loads from global memory", global<MemoryUse::load, &Requests::count>},
    {"store_requests", "Stores to global memory", global<MemoryUse::store, &Requests::count>},
    {"global_atomics", "Atomic requests to global memory", global<MemoryUse::atomic, &Requests::count>},
    {"shared_requests", "Requests to shared memory", shared<&Requests::count>},
    {"shared_wavefronts", "Wavefronts of shared memory", shared<&Requests::pieces>},
    {"warp_instructions", "Instructions run by warps", instructions},
    {"active_lanes", "Active lanes", active_lanes, true, true},
    {"launches", "Launches", launches, false},
    {"threads", "Threads launched", threads, false},
    {"streams", "Streams that ran a kernel", streams, false},
    {"default_stream_work", "Copies and launches in the default stream", default_stream_work, false},
    {"pageable_bytes", "Bytes copied to or from pageable memory", pageable_bytes, false},
    {"host_waits", "Calls that made the host wait", host_waits, false},
});

}  // namespace

std::string Measure::format(double amount) const {
  const double held = std::isnan(amount) ? 0 : std::clamp(amount, 0.0, 1e18);
  return format_count(std::llround(held)) + (is_percent ? "%" : "");
}

std::span<const Measure> measures() { return table; }

const Measure* find_measure(std::string_view name) {
  const auto found = std::ranges::find(table, name, &Measure::name);
  return found == table.end() ? nullptr : &*found;
}

}  // namespace warpstep::course
