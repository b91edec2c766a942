#include "front/gl/overlay_image.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace warpstep::gl {
namespace {

constexpr std::uint32_t with_alpha(std::uint32_t colour, std::uint32_t alpha) {
  return (colour & 0xFFFFFFU) | alpha << 24U;
}

/// For each pixel and a margin around them: above zero inside a shape, and below zero outside it.
class Depths {
 public:
  Depths(const Viewport& view, int margin)
      : margin_(margin + 1),
        width_(view.width + 2 * margin_),
        depths_(static_cast<std::size_t>(width_) * (view.height + 2 * margin_), -deepest) {}

  std::int8_t& at(int x, int y) { return depths_[static_cast<std::size_t>(y + margin_) * width_ + x + margin_]; }

  void fill(const PixelBox& box) {
    for (int y = box.top; y < box.bottom; ++y) std::fill_n(&at(box.left, y), box.right - box.left, deepest);
  }

  /// Makes each in the box the distance to the other side of the edge, by a sweep down and a sweep up.
  void measure(const PixelBox& box) {
    for (const int way : {1, -1}) {
      for (int y = way > 0 ? box.top : box.bottom - 1; y >= box.top && y < box.bottom; y += way) {
        std::int8_t* here = &at(way > 0 ? box.left : box.right - 1, y);
        for (int n = box.right - box.left; n > 0; --n, here += way) {
          const int side = *here > 0 ? 1 : -1;
          const std::int8_t* behind = here - way * width_;
          const int nearest = std::min({here[-way] * side, behind[-1] * side, behind[0] * side, behind[1] * side});
          *here = static_cast<std::int8_t>(side * std::min(*here * side, std::max(nearest, 0) + 1));
        }
      }
    }
  }

 private:
  static constexpr std::int8_t deepest = 120;

  int margin_;
  int width_;
  std::vector<std::int8_t> depths_;
};

/// Gives each cell that is in view at least one pixel, and returns the box around them.
PixelBox rasterise(const CellSet& cells, const Viewport& view, Depths& depths) {
  const auto index = [](double edge) { return static_cast<std::uint64_t>(std::max(edge, 0.0)); };
  const std::uint64_t first_column = index(view.left);
  const std::uint64_t end_column = std::min(view.columns, index(std::ceil(view.left + view.width / view.cell_width)));
  const std::uint64_t end = index(std::ceil(view.top + view.height / view.cell_height)) * view.columns;
  const auto pixel = [](std::uint64_t cell, double origin, double size, int most) {
    return static_cast<int>(std::clamp<double>(std::ceil((static_cast<double>(cell) - origin) * size - 0.5), 0, most));
  };
  PixelBox all{view.width, view.height};
  for (std::uint64_t cell = index(view.top) * view.columns; (cell = cells.next(cell, end)) < end;) {
    const std::uint64_t row = cell / view.columns;
    const std::uint64_t start = row * view.columns;
    PixelBox box{.top = pixel(row, view.top, view.cell_height, view.height - 1)};
    box.bottom = std::max(box.top + 1, pixel(row + 1, view.top, view.cell_height, view.height));
    for (cell = start + first_column; (cell = cells.next(cell, start + end_column)) < start + end_column;) {
      box.left = pixel(cell - start, view.left, view.cell_width, view.width - 1);
      box.right = std::max(box.left + 1, pixel(cell - start + 1, view.left, view.cell_width, view.width));
      depths.fill(box);
      all = {std::min(all.left, box.left), std::min(all.top, box.top), std::max(all.right, box.right), box.bottom};
      // The other cells in this pixel would add nothing.
      cell = std::max(cell + 1, start + index(view.left + (box.right - 0.5) / view.cell_width));
    }
    cell = start + view.columns;
  }
  return all;
}

}  // namespace

CellSet CellSet::touched(const CellGrid& grid, std::span<const AddressRange> runs) {
  CellSet cells(grid.count());
  // Rows without gaps are one long row, in which a cell is found by a single division.
  CellGrid plain = grid;
  if (grid.slices.count == 1 && grid.rows.stride == grid.columns.count * grid.columns.stride)
    plain.columns.count *= std::exchange(plain.rows.count, 1);
  for (std::uint64_t channel = 0; channel < grid.channels.count; ++channel) {
    for (const AddressRange run : runs) cells.add(plain.cells_in(run, channel));
  }
  return cells;
}

CellSet CellSet::missed(const CellGrid& grid, const WrittenMask& reached) {
  CellSet cells(grid.count());
  const auto is_reached = [&](std::uint64_t offset) {
    for (std::uint64_t channel = 0; channel < grid.channels.count; ++channel, offset += grid.channels.stride) {
      for (std::uint64_t byte = 0; byte < grid.size; ++byte) {
        if (reached.written(offset + byte)) return true;
      }
    }
    return false;
  };
  // Past the mask's bits, all cells are alike.
  const std::uint64_t varied = std::min(cells.size_, grid.cells_in({0, reached.bits.size() * 8}).end);
  for (std::uint64_t start = 0; start < varied; start += grid.columns.count) {
    std::uint64_t offset = grid.offset_of(start);
    for (std::uint64_t cell = start; cell < std::min(varied, start + grid.columns.count); ++cell) {
      if (!is_reached(offset)) cells.add({cell, cell + 1});
      offset += grid.columns.stride;
    }
  }
  if (!reached.rest_written) cells.add({varied, cells.size_});
  return cells;
}

void CellSet::add(CellSpan span) {
  for (std::uint64_t cell = span.first, end = std::min(span.end, size_); cell < end;) {
    const std::uint64_t length = std::min(end - cell, 64 - cell % 64);
    const std::uint64_t bits = ~std::uint64_t{0} >> (64 - length) << (cell % 64);
    std::uint64_t& word = words_[cell / 64];
    count_ += (word & bits) == 0 ? length : std::popcount(bits & ~word);
    word |= bits;
    cell += length;
  }
}

bool CellSet::meets(const CellSet& other) const {
  for (std::size_t i = 0; i < std::min(words_.size(), other.words_.size()); ++i) {
    if ((words_[i] & other.words_[i]) != 0) return true;
  }
  return false;
}

std::uint64_t CellSet::next(std::uint64_t cell, std::uint64_t end) const {
  for (; cell < std::min(end, size_); cell = (cell | 63U) + 1) {
    if (const std::uint64_t rest = words_[cell / 64] >> (cell % 64))
      return std::min(end, cell + std::countr_zero(rest));
  }
  return end;
}

OverlayImage::OverlayImage(const Viewport& view, float scale)
    : view_(view),
      scale_(scale),
      line_(std::max(1, static_cast<int>(std::lround(scale)))),
      pixels_(static_cast<std::size_t>(view.width) * view.height) {}

int OverlayImage::growth_to(float least_size) const {
  return static_cast<int>(std::max(0.0, std::ceil((least_size * scale_ - std::max(view_.cell_width, 1.0)) / 2)));
}

PixelBox OverlayImage::paint(const CellSet& cells, int growth, std::uint32_t rim, const auto& shade) {
  if (cells.count() == 0) return {};
  const int margin = growth + line_;
  Depths depths(view_, margin);
  const PixelBox box = rasterise(cells, view_, depths);
  if (box.empty()) return box;
  const PixelBox near{box.left - margin, box.top - margin, box.right + margin, box.bottom + margin};
  depths.measure(near);
  for (int y = std::max(near.top, 0); y < std::min(near.bottom, view_.height); ++y) {
    for (int x = std::max(near.left, 0); x < std::min(near.right, view_.width); ++x) {
      const int depth = depths.at(x, y) + (depths.at(x, y) < 0 ? 1 : 0) + growth;
      if (depth <= -line_) continue;
      const std::uint32_t colour = depth <= 0 ? rim : shade(x, y, depth);
      // A frame shows through a tint.
      std::uint32_t& pixel = pixels_[static_cast<std::size_t>(y) * view_.width + x];
      if (colour >> 24U == 0xFF || pixel >> 24U != 0xFF) pixel = colour;
    }
  }
  return box;
}

PixelBox OverlayImage::add_veil(const CellSet& cells, const Paint& look) {
  const int dot = 2 * line_;
  const int edge = view_.cell_width < 3 * scale_ ? dot : line_;
  const std::uint32_t wash = with_alpha(look.ground, 185);
  // Dots would get in the way of numbers, so large cells have fainter ones.
  const std::uint32_t speck = with_alpha(look.colour, view_.cell_width >= 13 * scale_ ? 130 : 240);
  return paint(cells, growth_to(3), look.ground, [&](int x, int y, int depth) {
    return depth <= edge ? look.colour : x % (4 * dot) < dot && y % (4 * dot) < dot ? speck : wash;
  });
}

PixelBox OverlayImage::add_light(const CellSet& cells, const Paint& look) {
  const bool is_large = view_.cell_width >= 13 * scale_;
  const int frame = (is_large ? 2 : 3) * line_;
  const std::uint32_t tint = with_alpha(look.colour, is_large ? 70 : 150);
  return paint(cells, growth_to(5) + std::min(look.covered, 3) * 3 * line_, look.ground, [&](int, int y, int depth) {
    if (depth <= frame + line_) return depth <= frame ? look.colour : look.ground;
    return look.is_striped && y % (4 * line_) >= 2 * line_ ? 0 : tint;
  });
}

}  // namespace warpstep::gl
