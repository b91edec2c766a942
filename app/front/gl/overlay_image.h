// Paints sets of cells as frames and veils, to be laid over a picture. However small a cell is, it stays in sight.
#pragma once

#include "core/cells/layout.h"
#include "front/gl/viewport.h"

namespace warpstep::gl {

/// Some of a grid's cells, at a bit for each.
class CellSet {
 public:
  CellSet() = default;
  /// Those with a byte in one of the runs, which are offsets.
  static CellSet touched(const CellGrid& grid, std::span<const AddressRange> runs);
  /// Those with no byte in the mask.
  static CellSet missed(const CellGrid& grid, const WrittenMask& reached);

  std::uint64_t count() const { return count_; }
  bool contains(std::uint64_t cell) const { return cell < size_ && next(cell, cell + 1) == cell; }
  bool meets(const CellSet& other) const;
  /// The first from `cell` on, or `end` when there is none before that.
  std::uint64_t next(std::uint64_t cell, std::uint64_t end) const;

 private:
  explicit CellSet(std::uint64_t size) : size_(size), words_((size + 63) / 64) {}
  void add(CellSpan span);

  std::uint64_t size_ = 0;
  std::uint64_t count_ = 0;
  std::vector<std::uint64_t> words_;
};

/// In pixels. The right and the bottom are outside it.
struct PixelBox {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  bool empty() const { return right <= left || bottom <= top; }
};

/// Colours have red in the lowest byte, and alpha that is not premultiplied.
class OverlayImage {
 public:
  struct Paint {
    std::uint32_t colour = 0;
    std::uint32_t ground = 0;  ///< Of the rim, and of a veil's wash.
    bool is_striped = false;
    int covered = 0;  ///< How many later lights share a cell with it. It is framed that much further out.
  };

  /// `scale` is the pixels in a line's usual thickness.
  OverlayImage(const Viewport& view, float scale);

  /// Both return the box around the cells that are in view.
  PixelBox add_veil(const CellSet& cells, const Paint& look);
  PixelBox add_light(const CellSet& cells, const Paint& look);

  const std::vector<std::uint32_t>& pixels() const { return pixels_; }

 private:
  /// Calls `shade(x, y, depth)` near the cells. The depth is 1 on their edge, and grows inwards.
  PixelBox paint(const CellSet& cells, int growth, std::uint32_t rim, const auto& shade);
  int growth_to(float least_size) const;

  Viewport view_;
  float scale_;
  int line_;
  std::vector<std::uint32_t> pixels_;
};

}  // namespace warpstep::gl
