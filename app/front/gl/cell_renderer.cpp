#include "front/gl/cell_renderer.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/files.h"
#include "core/base/platform.h"
#include "front/gl/await_gpu.h"

namespace warpstep::gl {
namespace {

/// As in reduce.glsl.
constexpr std::uint64_t worker_share = 64;
constexpr int table_width = 1024;

/// Without a GPU, adding up so many cells takes a noticeable time.
constexpr std::uint64_t slow_to_read = 1U << 16U;
constexpr std::uint64_t most_merged = 32;
/// One more would overflow the count in compare.glsl.
constexpr int most_merges = 2;
constexpr std::uint64_t software_differences = 1U << 20U;

/// A browser need not say what draws.
bool may_be_software() {
  return is_in_browser || renderer().starts_with("llvmpipe") || renderer().starts_with("softpipe");
}

/// What element.glsl takes as constants.
std::string constants_for(const CellGrid& grid) {
  const std::array extents = {grid.columns, grid.rows, grid.slices, grid.channels};
  const std::uint64_t unit = std::min<std::uint64_t>(grid.size, 4);
  const bool is_aligned = grid.origin % unit == 0 && std::ranges::all_of(extents, [&](Extent extent) {
                            return extent.count == 1 || extent.stride % unit == 0;
                          });
  const std::uint64_t row = grid.columns.count * grid.columns.stride;
  const bool is_even = (grid.rows.count == 1 || grid.rows.stride == row) &&
                       (grid.slices.count == 1 || grid.slices.stride == grid.rows.count * row);
  const int element_class = grid.kind == TypeKind::floating ? 2 : grid.kind == TypeKind::unsigned_integer ? 0 : 1;
  return fmt::format(
      "#define ELEMENT_SIZE {}u\n#define ELEMENT_CLASS {}\n#define CHANNELS {}u\n#define IS_ALIGNED {}\n"
      "#define IS_EVEN {}\n#define IS_BFLOAT16 {}\n",
      grid.size, element_class, grid.channels.count, is_aligned, is_even, grid.narrow == NarrowFloat::bfloat16);
}

/// The width and the height of the part of a table that holds so many results.
std::pair<int, int> table_part(std::uint64_t count) {
  return {std::min<std::uint64_t>(count, table_width), (count + table_width - 1) / table_width};
}

/// Uses two texture units from `unit` on, and the uniforms whose names begin with `prefix`.
void bind(const Shader& shader, const BufferTexture& buffer, const std::string& prefix, int unit) {
  const WrittenMask& mask = buffer.contents().mask;
  glActiveTexture(GL_TEXTURE1 + unit);
  glBindTexture(GL_TEXTURE_2D, buffer.written_bits().name());
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(GL_TEXTURE_2D, buffer.bytes().name());
  glUniform1i(shader.uniform((prefix + "bytes").c_str()), unit);
  glUniform1i(shader.uniform((prefix + "written_bits").c_str()), unit + 1);
  glUniform2ui(shader.uniform((prefix + "written_rule").c_str()), mask.bits.size() * 8, mask.rest_written ? 1 : 0);
}

}  // namespace

void Summary::add(const Summary& other) {
  nans += other.nans;
  unwritten += other.unwritten;
  if (!other.has_values) return;
  least = has_values ? std::min(least, other.least) : other.least;
  greatest = has_values ? std::max(greatest, other.greatest) : other.greatest;
  has_values = true;
}

void Difference::add(const Difference& other) {
  differing += other.differing;
  if (!other.largest) return;
  if (largest &&
      std::tuple(other.unit_exponent, other.digits, *largest) <= std::tuple(unit_exponent, digits, *other.largest))
    return;
  *this = {differing, other.largest, other.unit_exponent, other.digits};
}

CellRenderer::CellRenderer(std::filesystem::path shaders, Stage stage)
    : folder_(std::move(shaders)),
      stage_(stage),
      differences_at_once_(may_be_software() ? software_differences : UINT32_MAX) {
  // A driver that cannot compile them is found out at the start.
  for (const Pass pass : {Pass::range, Pass::cells})
    shader_for(pass, {.kind = TypeKind::floating, .size = 4}, "value.glsl");
}

const Shader& CellRenderer::shader_for(Pass pass, const CellGrid& grid, const char* reader_file) {
  constexpr std::array files = {"range.glsl", "compare.glsl", "cells.glsl", "gather.glsl"};
  const std::string constants = constants_for(grid);
  const std::pair key(pass, constants + reader_file);
  if (const auto found = shaders_.find(key); found != shaders_.end()) return found->second;
  std::string body = constants;
  for (const char* file : {"element.glsl", reader_file, files[static_cast<std::size_t>(pass)]})
    body += read_file(folder_ / file);
  if (pass == Pass::range || pass == Pass::compare) body += read_file(folder_ / "reduce.glsl");
  return shaders_.try_emplace(key, folder_, body, stage_).first->second;
}

const Shader& CellRenderer::use(Pass pass, const CellSource& source) {
  const CellGrid grid = source.recorded();
  const Shader& shader = shader_for(pass, grid, source.base != nullptr ? "difference.glsl" : "value.glsl");
  shader.use();
  if (source.base != nullptr) bind(shader, *source.base, "base_", 2);
  bind(shader, source.buffer, "", 0);
  glUniform1i(shader.uniform("unit_exponent"), source.unit_exponent);
  glUniform1ui(shader.uniform("cell_count"), grid.count());
  glUniform1ui(shader.uniform("origin"), grid.origin);
  glUniform1ui(shader.uniform("columns"), std::min<std::uint64_t>(grid.columns.count, INT32_MAX));
  glUniform1ui(shader.uniform("rows"), std::min<std::uint64_t>(grid.rows.count, INT32_MAX));
  glUniform4ui(shader.uniform("strides"), grid.columns.stride, grid.rows.stride, grid.slices.stride,
               grid.channels.stride);
  return shader;
}

std::vector<CellRenderer::Result> CellRenderer::reduce(Pass pass, const CellSource& source, CellSpan span, int bins) {
  constexpr int results_unit = 4;
  const std::uint64_t count = span.end - span.first;
  std::uint64_t workers = std::bit_ceil((count + bins * worker_share - 1) / (bins * worker_share));
  // They only grow, since buffers of several sizes take turns.
  for (Texture& table : tables_)
    table.resize(table_width, std::max(table.height(), table_part(workers * bins).second), GL_RGBA32UI);
  const Shader& shader = use(pass, source);
  glUniform2ui(shader.uniform("span"), span.first, count);
  glUniform1ui(shader.uniform("bins"), bins);
  glUniform1i(shader.uniform("results"), results_unit);
  glActiveTexture(GL_TEXTURE0 + results_unit);
  std::uint64_t merged = 0;
  for (int round = 0;; ++round) {
    const auto [width, height] = table_part(workers * bins);
    glBindTexture(GL_TEXTURE_2D, tables_[1 - round % 2].name());
    glUniform1ui(shader.uniform("workers"), workers);
    glUniform1ui(shader.uniform("merged"), merged);
    shader.fill(tables_[round % 2], width, 0, height);
    if (round == most_merges || workers == 1 || height == 1) {
      glActiveTexture(GL_TEXTURE0);
      if (count >= slow_to_read) await_gpu();
      std::vector<Result> results = tables_[round % 2].read(width, height);
      results.resize(workers * bins);
      return results;
    }
    merged = std::min(workers, most_merged);
    workers /= merged;
  }
}

Summary CellRenderer::summarise(const CellSource& source) {
  return profile(source, {0, source.recorded().count()}, 1)[0];
}

std::vector<Summary> CellRenderer::profile(const CellSource& source, CellSpan span, int bins) {
  const std::vector<Result> results = reduce(Pass::range, source, span, bins);
  std::vector<Summary> summaries(bins);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto least = std::bit_cast<float>(results[i][0]);
    const auto greatest = std::bit_cast<float>(results[i][1]);
    summaries[i * bins / results.size()].add({least, greatest, least <= greatest, results[i][2], results[i][3]});
  }
  return summaries;
}

Difference CellRenderer::compare(const CellSource& source, CellSpan span) {
  Difference difference;
  for (const auto& [low, high, offset, packed] : reduce(Pass::compare, source, span, 1)) {
    const auto exponent = static_cast<int>(packed & 0xFFFU);
    difference.add({packed >> 12U, exponent != 0 ? std::optional(offset) : std::nullopt, exponent - 2048 + 63,
                    std::uint64_t{high} << 32U | low});
  }
  return difference;
}

std::vector<std::uint64_t> CellRenderer::gather(const BufferTexture& buffer, const CellGrid& grid, CellSpan rows,
                                                CellSpan columns) {
  const auto width = static_cast<int>((columns.end - columns.first) * grid.channels.count);
  const auto height = static_cast<int>(rows.end - rows.first);
  gathered_.resize(std::max(width, gathered_.width()), std::max(height, gathered_.height()), GL_RGBA32UI);
  const Shader& shader = use(Pass::gather, {buffer, grid});
  glUniform2ui(shader.uniform("first_cell"), columns.first, rows.first);
  shader.fill(gathered_, width, 0, height);
  std::vector<std::uint64_t> numbers;
  for (const Result& result : gathered_.read(width, height))
    numbers.push_back((std::uint64_t{result[1]} << 32U | result[0]) & UINT64_MAX >> (64 - 8 * grid.size));
  return numbers;
}

int CellRenderer::draw(const CellSource& source, const CellView& view, Texture& picture, int first_row) {
  const Viewport& port = view.port;
  const double cells_in_row =
      std::min(port.width / port.cell_width, static_cast<double>(source.grid.columns.count)) / port.cell_height;
  const bool is_slow = source.base != nullptr && source.grid.count() > differences_at_once_;
  const double rows = is_slow ? std::ceil(static_cast<double>(differences_at_once_) / cells_in_row) : port.height;
  const auto end_row = static_cast<int>(std::min<double>(first_row + rows, port.height));
  const bool is_resized = picture.width() != port.width || picture.height() != port.height;
  picture.resize(port.width, port.height, GL_RGBA8);
  if (is_resized && end_row < port.height) picture.clear();
  const Shader& shader = use(Pass::cells, source);
  const double left = std::floor(port.left);
  const double top = std::floor(port.top);
  glUniform2i(shader.uniform("first_cell"), static_cast<GLint>(left), static_cast<GLint>(top));
  glUniform2f(shader.uniform("first_fraction"), static_cast<float>(port.left - left),
              static_cast<float>(port.top - top));
  glUniform2f(shader.uniform("cell_pixels"), static_cast<float>(port.cell_width), static_cast<float>(port.cell_height));
  glUniform2f(shader.uniform("value_range"), view.least, view.greatest);
  glUniform3fv(shader.uniform("stops"), static_cast<GLsizei>(view.stops.size()), view.stops[0].data());
  glUniform3fv(shader.uniform("blank_colour"), 1, view.blank.data());
  glUniform3fv(shader.uniform("hatch_colour"), 1, view.hatch.data());
  glUniform3fv(shader.uniform("one_sided_colour"), 1, view.one_sided.data());
  shader.fill(picture, port.width, first_row, end_row);
  return end_row;
}

}  // namespace warpstep::gl
