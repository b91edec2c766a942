#include "core/simulator/instructions/lanewise.h"

#include <ranges>

namespace warpstep::simulator {

void allow(const Decoder& decoder, std::string_view names, std::size_t types) {
  std::size_t found = 0;
  for (const std::string& modifier : decoder.in.modifiers) {
    const auto spells_it = [&](const auto& name) { return std::ranges::equal(name, modifier); };
    if (ptx::scalar_type(modifier)) {
      ++found;
    } else if (std::ranges::none_of(std::views::split(names, ' '), spells_it)) {
      throw Undecodable();
    }
  }
  if (found != types) throw Undecodable();
}

void choose_nans(const Warp& warp, const Op& op, std::size_t sources, Lanes<double>& results) {
  if (!has_nan(results)) return;
  Lanes<U64> nans;
  nans.fill(double_nan);
  for (const std::size_t slot : op.variant != 0 ? std::array{3, 2, 1} : std::array{1, 3, 2}) {
    if (slot > sources) continue;
    const auto values = read<double>(warp, op.slots[slot]);
    for (U32 lane = 0; lane < warp_size; ++lane) {
      if (std::isnan(values[lane])) nans[lane] = to_bits(values[lane]) | double_quiet_bit;
    }
  }
  for (U32 lane = 0; lane < warp_size; ++lane) {
    if (std::isnan(results[lane])) results[lane] = from_bits<double>(nans[lane]);
  }
}

}  // namespace warpstep::simulator
