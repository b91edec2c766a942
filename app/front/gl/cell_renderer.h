// Turns a buffer's texture into a picture of its cells, with the shaders in shaders/.
#pragma once

#include <array>
#include <map>

#include "core/cells/colour_scale.h"
#include "front/gl/buffer_texture.h"
#include "front/gl/viewport.h"

namespace warpstep::gl {

/// The cells to read: a buffer's values, or their differences from those of a base.
struct CellSource {
  const BufferTexture& buffer;
  CellGrid grid;
  const BufferTexture* base = nullptr;
  int unit_exponent = 0;  ///< Differences are read in units of two to this power, since a double's may fit no float.

  /// The cells that were recorded on both sides.
  CellGrid recorded() const { return grid.within(std::min(buffer.size(), base != nullptr ? base->size() : grid.end)); }
};

struct Summary {
  float least = 0;  ///< Of the finite, written cells; both are 0 when there is none.
  float greatest = 0;
  bool has_values = false;
  std::uint64_t nans = 0;
  std::uint64_t unwritten = 0;  ///< Of differences: the cells that were written on one side only.

  void add(const Summary& other);
};

/// Two NaNs are the same, and so are two cells that were never written, and 0 and -0.
struct Difference {
  std::uint64_t differing = 0;           ///< Cells.
  std::optional<std::uint64_t> largest;  ///< The offset of the first largest between two finite numbers.
  int unit_exponent = 0;                 ///< In these units, that one is from 1 to 2.
  std::uint64_t digits = 0;              ///< Of that one, with the top bit set.

  void add(const Difference& other);
};

/// Which cells a picture shows, and how.
struct CellView {
  Viewport port;
  float least = 0;
  float greatest = 0;
  std::array<Rgb, 5> stops{};
  Rgb blank{};
  Rgb hatch{};
  Rgb one_sided{};

  bool operator==(const CellView&) const = default;
};

/// All of it is computed where the textures are; only small tables of partial results come back.
class CellRenderer {
 public:
  explicit CellRenderer(std::filesystem::path shaders, Stage stage = best_stage());

  /// How many differences to work out in one frame, so that the window stays live under software OpenGL.
  std::uint64_t differences_at_once() const { return differences_at_once_; }

  Summary summarise(const CellSource& source);
  /// Cuts the span, which must have been recorded, into `bins` even parts, and sums up each.
  std::vector<Summary> profile(const CellSource& source, CellSpan span, int bins);
  /// The source must have a base.
  Difference compare(const CellSource& source, CellSpan span);
  /// The grid must be a single slice. Draws the rows of pixels from `first_row` on, until it has read about as many
  /// differences as it may at once, and returns the next row. Values are drawn to the end.
  int draw(const CellSource& source, const CellView& view, Texture& picture, int first_row = 0);
  /// The bits of some cells of a single slice, by row, column and channel. A cell that was not recorded gives 0.
  std::vector<std::uint64_t> gather(const BufferTexture& buffer, const CellGrid& grid, CellSpan rows, CellSpan columns);

 private:
  enum class Pass : std::uint8_t { range, compare, cells, gather };
  using Result = std::array<std::uint32_t, 4>;

  /// Compiles it when it is first needed for such cells.
  const Shader& shader_for(Pass pass, const CellGrid& grid, const char* reader_file);
  /// Gives the shader its source.
  const Shader& use(Pass pass, const CellSource& source);
  /// Returns the same number of partial results for each bin, bin after bin.
  std::vector<Result> reduce(Pass pass, const CellSource& source, CellSpan span, int bins);

  std::filesystem::path folder_;
  Stage stage_;
  std::uint64_t differences_at_once_;
  std::map<std::pair<Pass, std::string>, Shader> shaders_;
  std::array<Texture, 2> tables_;  ///< Each pass of a reduction reads the one that the pass before it wrote.
  Texture gathered_;
};

}  // namespace warpstep::gl
