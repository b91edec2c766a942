#include "core/cells/colour_scale.h"

#include <algorithm>
#include <cmath>

namespace warpstep {

Rgb ColourScale::at(float along) const {
  const float position = 4 * (along > 0 ? std::min(along, 1.0F) : 0);
  const int stop = std::min(static_cast<int>(position), 3);
  Rgb colour{};
  for (std::size_t i = 0; i < colour.size(); ++i)
    colour[i] = std::lerp(stops[stop][i], stops[stop + 1][i], position - static_cast<float>(stop));
  return colour;
}

float value_along(long double value, long double least, long double greatest) {
  if (std::isinf(value)) return value > 0 ? 1 : 0;
  if (least >= greatest) return least == 0 ? 0 : 0.5F;
  return static_cast<float>(std::clamp((value - least) / (greatest - least), 0.0L, 1.0L));
}

std::span<const ColourScale> colour_scales() {
  // The first and the last grow steadily lighter, so they read in order without colour vision.
  static constexpr std::array<ColourScale, 3> scales = {{
      {"Ocean",
       {{{0.12F, 0.13F, 0.38F},
         {0.13F, 0.37F, 0.58F},
         {0.12F, 0.60F, 0.58F},
         {0.49F, 0.80F, 0.42F},
         {0.98F, 0.92F, 0.40F}}}},
      {"Signed",
       {{{0.13F, 0.30F, 0.68F},
         {0.50F, 0.68F, 0.90F},
         {0.96F, 0.96F, 0.94F},
         {0.95F, 0.62F, 0.42F},
         {0.70F, 0.16F, 0.12F}}},
       true},
      {"Grey", {{{0, 0, 0}, {0.25F, 0.25F, 0.25F}, {0.5F, 0.5F, 0.5F}, {0.75F, 0.75F, 0.75F}, {1, 1, 1}}}},
  }};
  return scales;
}

float difference_along(double share) {
  return static_cast<float>(0.5 + std::copysign(0.2 + 0.3 * std::min(std::abs(share), 1.0), share));
}

float full_intensity(const CellGrid& grid, float greatest) {
  // A filter may overshoot 1 a little, while floats that were made from bytes go far beyond it.
  return grid.kind == TypeKind::floating && greatest <= 4 ? 1 : std::max(greatest, 255.0F);
}

}  // namespace warpstep
