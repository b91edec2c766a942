// A buffer's version in a texture, perhaps with a base to subtract, and what can be said of its cells in words.
#pragma once

#include "core/session/difference_base.h"
#include "front/gl/cell_renderer.h"

namespace warpstep::ui {

class CellReader {
 public:
  /// `base` may be null. True when anything is new. Call it in each frame, since a comparison may take several.
  bool load(const Region& buffer, const CellGrid& volume, const session::Base* base, gl::Transfer transfer,
            gl::CellRenderer& renderer);

  /// Until then, the summary and the difference are of a part only.
  bool is_ready() const { return summarised_ == count_; }
  /// Fetches a rectangle of cells from the GPU in one go, ahead of many calls of `number_at`.
  void fetch(const CellGrid& picture, CellSpan rows, CellSpan columns, gl::CellRenderer& renderer);
  gl::Crossings crossings() const;

  gl::CellSource source(const CellGrid& grid) const;
  const gl::BufferTexture& texture() const { return texture_; }
  /// Both are of the whole volume, so that all slices have one scale.
  const gl::Summary& summary() const { return summary_; }
  const gl::Difference& difference() const { return difference_; }
  bool has_base() const { return base_.has_value(); }

  struct Number {
    std::string text;
    long double value = 0;
  };
  /// The value at an offset, or the difference there. Empty when it was never written or not recorded.
  std::optional<Number> number_at(std::uint64_t offset, int digits);
  /// The tooltip for a cell of the picture.
  std::string describe(const Region& buffer, const Arrangement& shown, std::uint64_t cell, const session::Base* base);
  /// How many cells differ, and by how much.
  std::string describe_difference(const Arrangement& shown);

 private:
  void compare_more(gl::CellRenderer& renderer);
  /// As in "= **5**", or "was **never given a value**".
  std::string state_of(gl::BufferTexture& texture, std::uint64_t offset, const char* verb) const;

  gl::BufferTexture texture_;
  std::optional<gl::BufferTexture> base_;
  CellGrid volume_;
  gl::Summary summary_;
  gl::Difference difference_;
  /// How many cells there are to go through, and how far each pass has come.
  std::uint64_t count_ = 0;
  std::uint64_t compared_ = 0;
  std::uint64_t summarised_ = 0;
  std::optional<std::tuple<CellGrid, CellSpan, CellSpan>> fetched_;
};

}  // namespace warpstep::ui
