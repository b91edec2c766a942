// The picture of a launch's threads, a pixel at a time. Nothing here draws on the screen.
#pragma once

#include "core/figures/grid_layout.h"
#include "core/figures/theme.h"
#include "core/replay/survey.h"

namespace warpstep::figures {

Colour colour_of(const Theme& theme, replay::Fate fate);

/// All that the picture depends on.
struct GridPicture {
  int width = 0;  ///< In pixels.
  int height = 0;
  double left = 0;  ///< In threads.
  double top = 0;
  double cell = 1;  ///< A thread's side in pixels.
  const Theme* theme = nullptr;
  std::shared_ptr<const replay::Survey> survey;  ///< Null until it is whole.
  std::shared_ptr<const replay::UserMap> lit;
  std::uint64_t blocks_begun = UINT64_MAX;  ///< Later ones are drawn as not yet run.

  bool operator==(const GridPicture&) const = default;
};

/// Row by row. Where a pixel covers several threads, the rarest kind shows.
std::vector<Colour> rasterise(const GridLayout& layout, const GridPicture& picture);

}  // namespace warpstep::figures
