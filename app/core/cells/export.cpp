#include "core/cells/export.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/cells/counterpart.h"
#include "core/cells/png_encoder.h"

namespace warpstep {
namespace {

/// A smaller picture is scaled up by a whole number, to no more than this.
constexpr std::uint64_t roomy_side = 512;

using Write = std::function<void(std::string_view)>;

/// All that was recorded of a buffer, on the host.
class CellNumbers {
 public:
  explicit CellNumbers(const Contents& contents) : mask_(contents.mask), bytes_(contents.recorded_size()) {
    if (!contents.fetch(0, bytes_)) throw UserError("the buffer's snapshot could not be read from the GPU");
  }

  /// Empty when it was never written.
  std::optional<std::uint64_t> at(const CellGrid& grid, std::uint64_t cell, std::uint64_t channel) const {
    const std::uint64_t offset = grid.offset_of(cell, channel);
    if (!mask_.written(offset)) return std::nullopt;
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes_[offset], grid.size);
    return bits;
  }

 private:
  const WrittenMask& mask_;
  Bytes bytes_;
};

/// The shortest text that reads back as the same number.
void append_number(std::string& text, const CellGrid& grid, std::uint64_t bits) {
  const auto append = [&](auto number) { fmt::format_to(std::back_inserter(text), "{}", number); };
  if (grid.kind == TypeKind::unsigned_integer) return append(bits);
  if (grid.kind != TypeKind::floating) return append(static_cast<std::int64_t>(number_of(grid, bits)));
  if (std::isnan(number_of(grid, bits))) return append("nan");
  grid.size == 8 ? append(std::bit_cast<double>(bits)) : append(static_cast<float>(number_of(grid, bits)));
}

/// A line for each row, or for each cell of a list, and an empty line between slices.
void write_csv(const Write& write, const CellNumbers& numbers, const CellGrid& grid, std::uint64_t count,
               bool is_list) {
  const std::uint64_t columns = is_list ? 1 : grid.columns.count;
  std::string line;
  for (std::uint64_t start = 0; start < count; start += columns) {
    line = !is_list && start > 0 && start / columns % grid.rows.count == 0 ? "\n" : "";
    for (std::uint64_t i = 0; i < columns * grid.channels.count; ++i) {
      if (i > 0) line += ',';
      if (const auto bits = numbers.at(grid, start + i / grid.channels.count, i % grid.channels.count))
        append_number(line, grid, *bits);
    }
    // Readers skip a line with nothing on it.
    if (line.empty() || line == "\n") line += "\"\"";
    write(line += '\n');
  }
}

void write_npy(const Write& write, const CellNumbers& numbers, const CellGrid& grid, std::uint64_t count,
               const std::vector<std::uint64_t>& shape) {
  const char kind = grid.kind == TypeKind::floating           ? 'f'
                    : grid.kind == TypeKind::unsigned_integer ? 'u'
                    : grid.kind == TypeKind::boolean          ? 'b'
                                                              : 'i';
  // NumPy has no bfloat16, which is the upper half of a float.
  const std::uint64_t size = grid.narrow == NarrowFloat::bfloat16 ? sizeof(float) : grid.size;
  std::string header =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}", size == 1 ? '|' : '<', kind, size,
                  fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  // With the ten bytes before it and its newline, the header is padded to a multiple of 64.
  header.resize(align_up(header.size() + 11, 64) - 11, ' ');
  header += '\n';
  write(std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header);
  const std::uint64_t missing = kind != 'f' ? 0 : size == 2 ? 0x7E00U : size == 4 ? 0x7FC00000U : 0x7FF8000000000000U;
  for (std::uint64_t cell = 0; cell < count; ++cell) {
    for (std::uint64_t channel = 0; channel < grid.channels.count; ++channel) {
      const auto number = numbers.at(grid, cell, channel);
      const std::uint64_t bits = number ? *number << 8 * (size - grid.size) : missing;
      write({reinterpret_cast<const char*>(&bits), size});
    }
  }
}

/// The colours of cells.glsl.
class Palette {
 public:
  Palette(const CellNumbers& numbers, const CellGrid& volume, const ColourScale& scale)
      : numbers_(numbers), scale_(scale) {
    for (std::uint64_t cell = 0, count = volume.count(); cell < count; ++cell) {
      for (std::uint64_t channel = 0; channel < std::min<std::uint64_t>(volume.channels.count, 3); ++channel) {
        const auto bits = numbers.at(volume, cell, channel);
        const long double value = bits ? number_of(volume, *bits) : NAN;
        if (!std::isfinite(value)) continue;
        if (!range) range = {*bits, *bits};
        if (value < least_) std::tie(least_, range->first) = std::pair(value, *bits);
        if (value > greatest_) std::tie(greatest_, range->second) = std::pair(value, *bits);
      }
    }
    if (least_ > greatest_) least_ = greatest_ = 0;
    if (volume.channels.count > 1) {
      least_ = 0;
      greatest_ = full_intensity(volume, static_cast<float>(greatest_));
    } else if (scale.is_centred) {
      greatest_ = std::max(std::abs(least_), std::abs(greatest_));
      least_ = -greatest_;
    }
  }

  /// With red in the lowest byte.
  std::uint32_t colour_of(const CellGrid& grid, std::uint64_t cell) const {
    constexpr std::uint32_t magenta = 0xFFCC00FF;
    Rgb shade{};
    for (std::uint64_t channel = 0; channel < std::min<std::uint64_t>(grid.channels.count, 3); ++channel) {
      const auto bits = numbers_.at(grid, cell, channel);
      if (!bits) return 0;
      const long double value = number_of(grid, *bits);
      if (std::isnan(value)) return magenta;
      shade[channel] = value_along(value, least_, greatest_);
    }
    if (grid.channels.count == 1) shade = scale_.at(shade[0]);
    const auto byte = [](float part) { return static_cast<std::uint32_t>(std::lround(part * 255)); };
    return 0xFF000000U | byte(shade[2]) << 16U | byte(shade[1]) << 8U | byte(shade[0]);
  }

  std::optional<std::pair<std::uint64_t, std::uint64_t>> range;

 private:
  const CellNumbers& numbers_;
  const ColourScale& scale_;
  long double least_ = INFINITY;
  long double greatest_ = -INFINITY;
};

/// Slices go one below another.
void write_png(const Write& write, const Palette& palette, const CellGrid& grid, std::uint64_t count) {
  const std::uint64_t columns = std::min(grid.columns.count, count);
  const std::uint64_t rows = (count + columns - 1) / columns;
  if (std::max(columns, rows) > longest_png_side) {
    throw UserError(fmt::format(
        "a PNG of {} × {} cells would be too long for viewers. Change the columns, or save it as NPY", rows, columns));
  }
  const std::uint64_t zoom =
      std::max<std::uint64_t>(roomy_side / std::max(columns, std::min(rows, grid.rows.count)), 1);
  const std::uint64_t size = rows * zoom > 16 * roomy_side ? 1 : zoom;
  const std::uint64_t width = columns * size;
  std::vector<std::uint32_t> pixels(width * rows * size);
  for (std::uint64_t cell = 0; cell < count; ++cell) {
    const std::uint32_t colour = palette.colour_of(grid, cell);
    for (std::uint64_t y = 0; y < size; ++y)
      std::fill_n(&pixels[(cell / columns * size + y) * width + cell % columns * size], size, colour);
  }
  write(encode_png(pixels, width));
}

}  // namespace

std::vector<std::uint64_t> exported_shape(const Export& job) {
  const CellGrid& grid = job.cells;
  const std::uint64_t count = grid.within(job.contents->recorded_size()).count();
  const std::uint64_t columns = grid.columns.count;
  const std::uint64_t slice = columns * grid.rows.count;
  const auto fills = [&](std::uint64_t part) { return count >= part && (count < grid.count() || count % part == 0); };
  const bool is_list = job.is_flat || (grid.rows.count == 1 && grid.slices.count == 1 && grid.channels.count == 1);
  std::vector<std::uint64_t> shape = {count};
  if (!is_list && fills(columns)) shape = {count / columns, columns};
  if (!is_list && grid.slices.count > 1 && fills(slice)) shape = {count / slice, grid.rows.count, columns};
  if (grid.channels.count > 1) shape.push_back(grid.channels.count);
  return shape;
}

Exported encode_cells(const Export& job, const Write& sink) {
  const CellGrid& grid = job.cells;
  const std::vector<std::uint64_t> shape = exported_shape(job);
  const std::size_t dimensions = shape.size() - (grid.channels.count > 1 ? 1 : 0);
  Exported result{std::reduce(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies()) / grid.channels.count};
  if (result.cells == 0) throw UserError("none of these cells was recorded");
  const Write write = [&](std::string_view bytes) {
    sink(bytes);
    result.file_size += bytes.size();
  };
  const CellNumbers numbers(*job.contents);
  switch (job.format) {
    case FileFormat::csv: write_csv(write, numbers, grid, result.cells, dimensions == 1); break;
    case FileFormat::npy: write_npy(write, numbers, grid, result.cells, shape); break;
    case FileFormat::png:
      const Palette palette(numbers, job.volume.within(job.contents->recorded_size()), *job.scale);
      write_png(write, palette, grid, result.cells);
      result.range = palette.range;
  }
  for (std::uint64_t cell = 0; cell < result.cells && job.contents->mask != WrittenMask(); ++cell) {
    bool is_whole = true;
    for (std::uint64_t channel = 0; channel < grid.channels.count; ++channel)
      is_whole = is_whole && numbers.at(grid, cell, channel);
    result.unwritten += is_whole ? 0 : 1;
  }
  return result;
}

Exported export_cells(const Export& job, const std::filesystem::path& file, bool may_replace) {
  PendingFile pending(file, may_replace ? IfExists::replace : IfExists::refuse);
  const Exported result = encode_cells(job, [&](std::string_view bytes) { pending.write(bytes); });
  pending.commit();
  return result;
}

}  // namespace warpstep
