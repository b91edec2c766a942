#include "core/checks/requests.h"

#include <algorithm>
#include <span>

namespace warpstep::checks {
namespace {

using simulator::for_each_lane;
using simulator::has_lane;
using simulator::LaneMask;
using simulator::Lanes;
using simulator::warp_size;

/// The lanes' addresses, ascending, in `room`.
std::span<const std::uint64_t> sorted(LaneMask lanes, const LaneAddresses& addresses, LaneAddresses& room) {
  std::size_t count = 0;
  // An insertion sort, since lanes are mostly in order already.
  for_each_lane(lanes, [&](std::uint32_t lane) {
    std::size_t at = count++;
    for (; at > 0 && room[at - 1] > addresses[lane]; --at) room[at] = room[at - 1];
    room[at] = addresses[lane];
  });
  return {room.data(), count};
}

/// Whether each lane has the address of the lane whose number differs in the bit `distance`, or that one sits out.
bool pairs_up(LaneMask lanes, const LaneAddresses& offsets, std::uint32_t distance) {
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) {
    const std::uint32_t other = lane ^ distance;
    if (has_lane(lanes, lane) && has_lane(lanes, other) && offsets[lane] != offsets[other]) return false;
  }
  return true;
}

}  // namespace

Requests count_sectors(LaneMask lanes, const LaneAddresses& addresses, std::uint32_t size, MemoryUse use) {
  Requests served{.count = 1};
  LaneAddresses room;
  const std::span<const std::uint64_t> ordered = sorted(lanes, addresses, room);
  std::uint32_t turn = 0;   // Of this lane at its address.
  std::uint32_t turns = 0;  // That its sector has had.
  for (std::size_t i = 0; i < ordered.size(); ++i) {
    const bool is_repeat = i > 0 && ordered[i] == ordered[i - 1];
    if (is_repeat && use != MemoryUse::atomic) continue;
    served.bytes += size;
    turn = is_repeat ? turn + 1 : 1;
    if (i > 0 && ordered[i] / sector_size != ordered[i - 1] / sector_size) turns = 0;
    served.pieces += turn > turns ? 1 : 0;
    turns = std::max(turns, turn);
  }
  served.ideal_pieces = std::min(served.pieces, (served.bytes + sector_size - 1) / sector_size);
  return served;
}

std::vector<std::uint64_t> sectors_of(LaneMask lanes, const LaneAddresses& addresses) {
  std::vector<std::uint64_t> sectors;
  LaneAddresses room;
  for (const std::uint64_t address : sorted(lanes, addresses, room)) {
    const std::uint64_t sector = address - address % sector_size;
    if (sectors.empty() || sectors.back() != sector) sectors.push_back(sector);
  }
  return sectors;
}

Wavefronts plan_wavefronts(LaneMask lanes, const LaneAddresses& offsets, std::uint32_t size, MemoryUse use) {
  // A wide access takes a run of banks, and two such runs are the same or apart, so each run acts as one bank.
  const int shift = std::countr_zero(std::clamp(size, bank_width, bank_count * bank_width));
  const std::uint32_t runs = (bank_count * bank_width) >> shift;
  const bool is_paired =
      runs < warp_size && use == MemoryUse::load && (pairs_up(lanes, offsets, 1) || pairs_up(lanes, offsets, 2));
  const std::uint32_t group = is_paired ? 2 * runs : runs;

  Wavefronts plan{{.count = 1}};
  for (std::uint32_t first = 0; first < warp_size; first += group) {
    const LaneMask members = lanes & (simulator::all_lanes >> (warp_size - group)) << first;
    Lanes<std::uint8_t> depth{};
    Lanes<Lanes<std::uint32_t>> queues;  // For each run, its words in the order that it serves them.
    std::uint8_t deepest = 0;
    for_each_lane(members, [&](std::uint32_t lane) {
      const auto word = static_cast<std::uint32_t>(offsets[lane] >> shift);
      const std::uint32_t run = word & (runs - 1);
      std::uint8_t turn = use == MemoryUse::atomic ? depth[run] : 0;
      while (turn < depth[run] && queues[run][turn] != word) ++turn;
      if (turn == depth[run]) queues[run][depth[run]++] = word;
      plan.of_lane[lane] = plan.requests.pieces + turn;
      plan.waiting |= turn != 0 ? simulator::lane_bit(lane) : 0;
      deepest = std::max(deepest, depth[run]);
    });
    plan.requests.pieces += deepest;
    plan.requests.ideal_pieces += members != 0 ? 1 : 0;
  }
  return plan;
}

}  // namespace warpstep::checks
