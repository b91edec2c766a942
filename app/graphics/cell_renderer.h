// Turns a buffer's texture into a picture of its cells, with the shaders in shaders/.
#pragma once

#include <array>

#include "graphics/buffer_texture.h"
#include "model/type.h"

namespace warpstep::graphics {

using Rgb = std::array<float, 3>;

struct ColourScale {
  const char* name;
  std::array<Rgb, 5> stops;
  bool is_centred = false;  ///< Zero is the middle stop.

  /// `along` runs from 0 to 1. It matches cells.frag.
  Rgb at(float along) const;
};
std::span<const ColourScale> colour_scales();

struct Summary {
  float least = 0;  ///< Of the finite, written cells; both are 0 when there is none.
  float greatest = 0;
  std::uint64_t nans = 0;
  std::uint64_t unwritten = 0;
};

/// Which cells a picture shows, and how.
struct CellView {
  int width = 1;  ///< In pixels.
  int height = 1;
  double left = 0;  ///< In cells.
  double top = 0;
  float cell_pixels = 1;
  std::uint64_t columns = 1;
  float least = 0;
  float greatest = 0;
  std::array<Rgb, 5> stops{};
  Rgb blank{};
  Rgb hatch{};

  bool operator==(const CellView&) const = default;
};

class CellRenderer {
 public:
  explicit CellRenderer(const std::filesystem::path& shaders)
      : range_(shaders, "range.frag"), cells_(shaders, "cells.frag") {}

  /// Computed where the texture is; only a small table of partial results comes back. `element` must be a number.
  Summary summarise(const BufferTexture& buffer, const Type& element);
  void draw(const BufferTexture& buffer, const Type& element, const CellView& view, Texture& picture) const;

 private:
  Shader range_;
  Shader cells_;
  Texture partial_;
};

}  // namespace warpstep::graphics
