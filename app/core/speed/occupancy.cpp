#include "core/speed/occupancy.h"

#include <fmt/format.h>

#include "core/model/value.h"

namespace warpstep::speed {
namespace {

std::string advice_for(const Occupancy& occupancy) {
  const BlockNeeds& needs = occupancy.needs;
  if (occupancy.blocks == 0)
    return fmt::format("An optimised build needs more {} than a block of this size may have.",
                       name_of(occupancy.limiter));
  if (occupancy.warps == occupancy.max_warps) return "Every place for a warp can be used.";
  switch (occupancy.limiter) {
    case Limiter::warps:
      return fmt::format("Blocks of {} warps do not divide the {} places evenly; another block size would.",
                         occupancy.warps / occupancy.blocks, occupancy.max_warps);
    case Limiter::blocks:
      return fmt::format("A multiprocessor holds at most {} blocks, and these are small; larger ones would fill it.",
                         occupancy.blocks);
    case Limiter::registers:
      return fmt::format("Each thread needs {} registers; `__launch_bounds__` can ask for fewer.", needs.registers);
    default:
      return fmt::format("Each block needs {} of shared memory; with less, more would fit.",
                         format_bytes(needs.shared_bytes));
  }
}

}  // namespace

std::string_view name_of(Limiter limiter) {
  constexpr std::array<std::string_view, limiters.size()> names = {"warps", "blocks", "registers", "shared memory"};
  return names.at(static_cast<std::size_t>(limiter));
}

std::string explain(const Occupancy& occupancy, std::uint64_t blocks, const GpuResources& gpu) {
  std::string text = advice_for(occupancy);
  if (occupancy.warps != occupancy.max_warps)
    text = fmt::format("It is limited by {}. {}", name_of(occupancy.limiter), text);
  if (blocks < gpu.multiprocessors) {
    text += fmt::format(" The grid has only {} {} for the {} multiprocessors.", blocks,
                        blocks == 1 ? "block" : "blocks", gpu.multiprocessors);
  }
  return text;
}

}  // namespace warpstep::speed
