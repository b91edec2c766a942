#include <algorithm>

#include "core/cells/counterpart.h"
#include "core/cells/export.h"
#include "core/diagnosis/evidence.h"
#include "core/model/value.h"
#include "core/text/base64.h"
#include "front/handout/figures.h"

namespace warpstep::cli {
namespace {

constexpr std::uint64_t longest_side = 512;
constexpr double smallest_numbered = 18;

/// Both sides are thinned alike, so that the picture keeps its proportions. `longer` is the longer side's length.
Extent thinned(Extent extent, std::uint64_t longer) {
  const std::uint64_t every = (longer + longest_side - 1) / longest_side;
  return {(extent.count + every - 1) / every, extent.stride * every};
}

/// The cells that are drawn, and the size of one on the page.
class Picture {
 public:
  Picture(const Region& buffer, const Arrangement& shown, const CellGrid& grid, const Exported& exported)
      : contents_(*buffer.contents),
        type_(*shown.field().type),
        grid_(grid),
        count_(exported.cells),
        columns_(std::min(grid.columns.count, count_)),
        rows_((count_ + columns_ - 1) / columns_),
        range_(grid.channels.count == 1 ? exported.range : std::nullopt) {
    const auto fitting = [&](double width, double height) {
      return std::min({32.0, width / columns_, height / rows_});
    };
    across_ = fitting(640, 340);
    if (across_ < smallest_numbered && columns_ < 4 * rows_) across_ = fitting(300, 256);
    if (contents_.mask == WrittenMask{.rest_written = false}) across_ = fitting(300, 80);
    down_ = std::max(across_, 24.0 / rows_);
    across_ = std::max(across_, 24.0 / columns_);
  }

  double width() const { return across_ * columns_; }
  double height() const { return down_ * rows_; }

  Html draw_cells() const {
    Html drawn;
    if (const std::uint64_t missing = rows_ * columns_ - count_; missing > 0) {
      drawn += html(R"(<rect class="panel" x="{}" y="{}" width="{}" height="{}"/>)", x_of(count_), y_of(count_),
                    across_ * missing + 1, down_ + 1);
    }
    if (across_ >= 8) {
      Html lines;
      for (std::uint64_t x = 1; x < columns_; ++x) lines += html("M{} 0v{}", across_ * x, height());
      for (std::uint64_t y = 1; y < rows_; ++y) lines += html("M0 {}h{}", down_ * y, width());
      drawn += html(R"(<path class="rules" d="{}"/>)", lines);
    }
    if (across_ >= smallest_numbered && range_) drawn += draw_numbers();
    return drawn;
  }

  Html frame(CellSpan cells) const {
    Html drawn;
    for (std::uint64_t cell = cells.first; cell < std::min(cells.end, count_);) {
      const std::uint64_t end = std::min({cells.end, count_, (cell / columns_ + 1) * columns_});
      drawn += html(R"(<rect class="edge strong error" x="{}" y="{}" width="{}" height="{}"/>)", x_of(cell), y_of(cell),
                    across_ * (end - cell), down_);
      cell = end;
    }
    return drawn;
  }

  Html mark_start() const { return html(R"(<path class="error" d="M0 0v{0}h-3l-5 -{1}l5 -{1}z"/>)", down_, down_ / 2); }
  Html mark_end() const {
    return html(R"(<path class="error" d="M{0} {1}v{2}h3l5 -{3}l-5 -{3}z"/>)", x_of(count_ - 1) + across_,
                y_of(count_ - 1), down_, down_ / 2);
  }

  Html legend(const ColourScale& scale) const {
    if (!range_) return {};
    const std::string least = format_number(type_, range_->first, 4);
    if (range_->first == range_->second) return html("<span>all {}</span>", least);
    Html stops;
    for (const Rgb& stop : scale.stops)
      stops += html(", rgb({}%, {}%, {}%)", 100 * stop[0], 100 * stop[1], 100 * stop[2]);
    return html(R"html(<span>{} <i style="background: linear-gradient(to right{})"></i> {}</span>)html", least, stops,
                format_number(type_, range_->second, 4));
  }

 private:
  double x_of(std::uint64_t cell) const { return across_ * static_cast<double>(cell % columns_); }
  double y_of(std::uint64_t cell) const {
    const std::uint64_t row = cell / columns_;
    return down_ * static_cast<double>(row);
  }

  std::optional<std::uint64_t> bits_at(std::uint64_t cell) const {
    const std::uint64_t offset = grid_.offset_of(cell);
    return contents_.mask.written(offset) ? contents_.read_bits(offset, grid_.size) : std::nullopt;
  }

  /// None, if the longest would be too small to read.
  Html draw_numbers() const {
    const long double least = number_of(grid_, range_->first);
    const long double greatest = number_of(grid_, range_->second);
    Html drawn;
    std::size_t longest = 1;
    for (std::uint64_t cell = 0; cell < count_; ++cell) {
      const auto bits = bits_at(cell);
      if (!bits) continue;
      const std::string text = format_number(type_, *bits, 4);
      longest = std::max(longest, text.size());
      const bool is_pale = value_along(number_of(grid_, *bits), least, greatest) > 0.58F;
      drawn += html(R"(<text class="{}" x="{}" y="{}">{}</text>)", is_pale ? "text" : "panel", x_of(cell) + across_ / 2,
                    y_of(cell) + down_ / 2, text);
    }
    const double size = std::min(12.0, (across_ - 3) / (0.61 * static_cast<double>(longest)));
    return size < 7.5 ? Html() : html(R"(<g class="numbers" font-size="{}">{}</g>)", size, drawn);
  }

  const Contents& contents_;
  const Type& type_;
  CellGrid grid_;
  std::uint64_t count_;
  std::uint64_t columns_;
  std::uint64_t rows_;
  double across_ = 0;
  double down_ = 0;
  std::optional<std::pair<std::uint64_t, std::uint64_t>> range_;  ///< The bits of the least and of the greatest.
};

std::string describe(const Arrangement& shown) {
  const CellGrid& volume = shown.volume;
  const bool is_matrix = volume.rows.count > 1 && volume.count() % volume.columns.count == 0;
  std::string text = shown.field().type->name + " ";
  if (shown.layout.depth > 1) text += fmt::format("{} × ", shown.layout.depth);
  text += is_matrix ? fmt::format("{} × {}", volume.rows.count, volume.columns.count) : format_count(volume.count());
  if (!shown.field().name.empty() && volume.channels.count == 1) text += ", ." + shown.field().name;
  return shown.layout.depth > 1 ? fmt::format("{}, slice {}", text, shown.layout.slice) : text;
}

}  // namespace

Html buffer_figure(const Region& buffer, const Layout& layout, std::span<const Finding* const> findings) {
  if (!buffer.contents) return {};
  const Arrangement shown = arrange(buffer, layout);
  CellGrid grid = shown.picture;
  const std::uint64_t longer = std::max(grid.columns.count, grid.rows.count);
  // A narrow side is left whole.
  if (grid.columns.count > longest_side / 8) grid.columns = thinned(grid.columns, longer);
  if (grid.rows.count > longest_side / 8) grid.rows = thinned(grid.rows, longer);
  if (grid.within(buffer.contents->host_size()).count() == 0) return {};
  const ColourScale& scale = colour_scales()[0];
  std::string png;
  const Exported exported = encode_cells({.contents = buffer.contents, .volume = grid, .cells = grid, .scale = &scale},
                                         [&](std::string_view bytes) { png += bytes; });
  const Picture picture(buffer, shown, grid, exported);

  Html overlay = picture.draw_cells();
  Html legend = picture.legend(scale);
  if (exported.unwritten > 0) legend += html(R"(<span><i class="hatched"></i> never written</span>)");
  if (exported.cells < shown.picture.count()) legend += html("<span>not every cell is drawn</span>");
  bool is_before = false;
  bool is_past = false;
  for (const Finding* finding : findings) {
    for (const MarkedBytes& marked : finding->cells) {
      if (marked.region != buffer.id) continue;
      const std::int64_t end = marked.offset + static_cast<std::int64_t>(marked.size);
      const std::int64_t begin = std::max<std::int64_t>(marked.offset, 0);
      is_before |= marked.offset < 0;
      is_past |= std::cmp_greater(end, buffer.range.size);
      if (end > begin)
        overlay += picture.frame(grid.cells_in({static_cast<Address>(begin), static_cast<std::uint64_t>(end - begin)}));
    }
  }
  if (is_before) overlay += picture.mark_start();
  if (is_before) legend += html(R"(<span class="error">used before its start</span>)");
  if (is_past) overlay += picture.mark_end();
  if (is_past) legend += html(R"(<span class="error">used past its end</span>)");

  return html(
      "<figure class=\"buffer\"><figcaption><code>{0}</code> {1} <b class=\"{2}\">{3}</b></figcaption>\n"
      "<div class=\"hatched\" style=\"width: {4}px; aspect-ratio: {4} / {5}\">"
      "<img alt=\"The cells of {0}\" src=\"data:image/png;base64,{6}\">\n"
      "<svg viewBox=\"0 0 {4} {5}\">{7}</svg></div>\n<small>{8}</small></figure>\n",
      buffer.name, describe(shown), class_of(buffer.space), diagnosis::space_name(buffer.space), picture.width(),
      picture.height(), Html{base64(png)}, overlay, legend);
}

}  // namespace warpstep::cli
