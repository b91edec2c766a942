#include "core/figures/grid_raster.h"

#include <cmath>

namespace warpstep::figures {
namespace {

using replay::Fate;

constexpr std::size_t max_samples = 4;
/// What a thread may show beside its Fate.
constexpr std::uint8_t unknown = static_cast<std::uint8_t>(Fate::count);
constexpr std::uint8_t reader = unknown + 1;
constexpr std::uint8_t writer = unknown + 2;
constexpr std::uint8_t nothing = unknown + 3;

Colour mix(Colour from, Colour to, float share) {
  Colour mixed = 0xFF000000U;
  for (const unsigned shift : {0U, 8U, 16U}) {
    mixed |= static_cast<Colour>(std::lerp(static_cast<float>((from >> shift) & 0xFFU),
                                           static_cast<float>((to >> shift) & 0xFFU), share))
             << shift;
  }
  return mixed;
}

/// What one column or one row of pixels crosses.
struct Strip {
  struct Sample {
    std::uint64_t block = 0;  ///< Each is what this axis adds to the number.
    std::uint64_t thread = 0;
  };

  std::array<Sample, max_samples> samples;
  std::size_t count = 0;
  bool is_gap = false;
};

struct GridAxis {
  std::uint64_t length;
  std::uint64_t block_length;
  std::uint64_t block_stride;
  std::uint64_t thread_stride;
};

std::vector<Strip> cut(int pixels, double origin, double cell, GridAxis axis) {
  std::vector<Strip> strips(pixels);
  const double block_pixels = cell * static_cast<double>(axis.block_length);
  const double block_gap = axis.length == axis.block_length || block_pixels < 5 ? 0 : cell < 4 ? 1 : 3;
  for (int i = 0; i < pixels; ++i) {
    const double from = origin + i / cell;
    if (from < 0 || from >= static_cast<double>(axis.length)) continue;
    const auto first = static_cast<std::uint64_t>(from);
    const std::uint64_t span =
        cell >= 1 ? 1 : std::clamp(static_cast<std::uint64_t>(from + 1 / cell), first + 1, axis.length) - first;
    Strip& strip = strips[i];
    strip.count = std::min<std::uint64_t>(span, max_samples);
    for (std::size_t n = 0; n < strip.count; ++n) {
      const std::uint64_t at = first + (strip.count == 1 ? 0 : n * (span - 1) / (strip.count - 1));
      strip.samples[n] = {at / axis.block_length * axis.block_stride, at % axis.block_length * axis.thread_stride};
    }
    strip.is_gap = std::fmod(from, static_cast<double>(axis.block_length)) * cell < block_gap ||
                   (cell >= 5 && (from - std::floor(from)) * cell < 1);
  }
  return strips;
}

class Shader {
 public:
  Shader(const GridLayout& layout, const GridPicture& picture)
      : layout_(layout), picture_(picture), warps_((layout.threads - 1) / simulator::warp_size + 1) {
    const Theme& theme = *picture.theme;
    for (std::uint8_t kind = 0; kind < unknown; ++kind) {
      colours_[kind] = colour_of(theme, static_cast<Fate>(kind));
      ranks_[kind] = picture.survey ? picture.survey->totals[kind] + 2 : 2;
    }
    colours_[unknown] = theme.border;
    colours_[reader] = theme.read;
    colours_[writer] = theme.written;
    colours_[nothing] = theme.panel;
    ranks_[unknown] = UINT64_MAX - 1;
    ranks_[reader] = 1;
    ranks_[nothing] = UINT64_MAX;
    if (!picture.lit || picture.lit->empty()) return;
    constexpr std::uint64_t max_lit_warps = 1U << 21U;
    first_lit_ = picture.lit->begin()->first.first * warps_;
    lit_.resize(std::min((picture.lit->rbegin()->first.first + 1) * warps_ - first_lit_, max_lit_warps));
    for (const auto& [warp, users] : *picture.lit) {
      if (const std::uint64_t at = warp.first * warps_ + warp.second - first_lit_; at < lit_.size()) lit_[at] = users;
    }
    for (std::uint8_t kind = 0; kind <= unknown; ++kind) colours_[kind] = mix(colours_[kind], theme.panel, 0.55F);
  }

  Colour shade(const Strip& column, const Strip& row, int diagonal) const {
    std::uint8_t best = nothing;
    std::uint64_t thread = 0;
    for (const Strip::Sample down : std::span(row.samples).first(row.count)) {
      for (const Strip::Sample across : std::span(column.samples).first(column.count)) {
        thread = down.thread + across.thread;
        const std::uint8_t kind = kind_of(down.block + across.block, thread);
        if (ranks_[kind] < ranks_[best]) best = kind;
      }
    }
    const Colour panel = colours_[nothing];
    if (column.is_gap || row.is_gap)
      return picture_.cell < 4 && ranks_[best] < rare_ ? colours_[best]
             : picture_.cell < 4                       ? mix(colours_[best], panel, 0.6F)
                                                       : panel;
    if (best == static_cast<std::uint8_t>(Fate::idle) && diagonal % 6 < 2 && picture_.cell < 20)
      return mix(colours_[best], panel, 0.5F);
    const bool is_odd_warp = picture_.cell >= 3 && thread / simulator::warp_size % 2 != 0;
    return is_odd_warp ? mix(colours_[best], panel, 0.2F) : colours_[best];
  }

 private:
  std::uint8_t kind_of(std::uint64_t block, std::uint64_t thread) const {
    if (block >= layout_.blocks || thread >= layout_.threads) return nothing;
    if (const std::uint64_t warp = block * warps_ + thread / simulator::warp_size - first_lit_; warp < lit_.size()) {
      if (simulator::has_lane(lit_[warp].writers, thread % simulator::warp_size)) return writer;
      if (simulator::has_lane(lit_[warp].readers, thread % simulator::warp_size)) return reader;
    }
    if (block >= picture_.blocks_begun) return static_cast<std::uint8_t>(Fate::not_run);
    const std::uint64_t number = block * layout_.threads + thread;
    return picture_.survey && number < picture_.survey->fates.size()
               ? static_cast<std::uint8_t>(picture_.survey->fates[number])
               : unknown;
  }

  const GridLayout& layout_;
  const GridPicture& picture_;
  std::uint64_t warps_;
  /// What has fewer threads than this shows through the lines between blocks.
  std::uint64_t rare_ = picture_.survey ? picture_.survey->fates.size() / 16 + 2 : 2;
  std::array<Colour, nothing + 1> colours_{};
  std::array<std::uint64_t, nothing + 1> ranks_{};
  std::uint64_t first_lit_ = 0;
  std::vector<replay::Users> lit_;
};

}  // namespace

Colour colour_of(const Theme& theme, Fate fate) {
  switch (fate) {
    case Fate::idle: return theme.warning;
    case Fate::ran:
    case Fate::read: return mix(theme.stack, theme.panel, 0.3F);
    case Fate::wrote: return mix(theme.device, theme.panel, 0.3F);
    case Fate::strayed: return theme.error;
    default: return theme.border;
  }
}

std::vector<Colour> rasterise(const GridLayout& layout, const GridPicture& picture) {
  const auto columns = cut(picture.width, picture.left, picture.cell, {layout.width(), layout.block_width, 1, 1});
  const auto rows = cut(picture.height, picture.top, picture.cell,
                        {layout.height(), layout.block_height, layout.columns, layout.block_width});
  const Shader shader(layout, picture);
  std::vector<Colour> pixels(columns.size() * rows.size(), picture.theme->panel);
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width && rows[y].count != 0; ++x) {
      if (columns[x].count != 0) pixels[y * columns.size() + x] = shader.shade(columns[x], rows[y], x + y);
    }
  }
  return pixels;
}

}  // namespace warpstep::figures
