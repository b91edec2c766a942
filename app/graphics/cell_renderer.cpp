#include "graphics/cell_renderer.h"

#include <algorithm>
#include <cmath>

namespace warpstep::graphics {
namespace {

constexpr int partial_side = 64;

/// Sets what element.glsl needs, and returns the number of elements.
GLuint bind(const Shader& shader, const BufferTexture& buffer, const Type& element) {
  const auto count = static_cast<GLuint>(buffer.size() / element.size);
  const WrittenMask& mask = buffer.contents().mask;
  shader.use();
  glActiveTexture(GL_TEXTURE1);
  glBindTexture(GL_TEXTURE_2D, buffer.written_bits().name());
  glActiveTexture(GL_TEXTURE0);
  glBindTexture(GL_TEXTURE_2D, buffer.bytes().name());
  glUniform1i(shader.uniform("bytes"), 0);
  glUniform1i(shader.uniform("written_bits"), 1);
  glUniform1ui(shader.uniform("written_bit_count"), mask.bits.size() * 8);
  glUniform1i(shader.uniform("rest_written"), mask.rest_written ? 1 : 0);
  glUniform1ui(shader.uniform("element_count"), count);
  glUniform1ui(shader.uniform("element_size"), element.size);
  glUniform1i(shader.uniform("element_class"), element.kind == TypeKind::floating           ? 2
                                               : element.kind == TypeKind::unsigned_integer ? 0
                                                                                            : 1);
  return count;
}

}  // namespace

Rgb ColourScale::at(float along) const {
  const float position = 4 * (along > 0 ? std::min(along, 1.0F) : 0);
  const int stop = std::min(static_cast<int>(position), 3);
  Rgb colour{};
  for (std::size_t i = 0; i < colour.size(); ++i)
    colour[i] = std::lerp(stops[stop][i], stops[stop + 1][i], position - static_cast<float>(stop));
  return colour;
}

std::span<const ColourScale> colour_scales() {
  // The first and the last grow steadily lighter, so they read in order without colour vision.
  static constexpr std::array<ColourScale, 3> scales = {{
      {"Ocean",
       {{{0.12F, 0.13F, 0.38F},
         {0.13F, 0.37F, 0.58F},
         {0.12F, 0.60F, 0.58F},
         {0.49F, 0.80F, 0.42F},
         {0.98F, 0.92F, 0.40F}}}},
      {"Signed",
       {{{0.13F, 0.30F, 0.68F},
         {0.50F, 0.68F, 0.90F},
         {0.96F, 0.96F, 0.94F},
         {0.95F, 0.62F, 0.42F},
         {0.70F, 0.16F, 0.12F}}},
       true},
      {"Grey", {{{0, 0, 0}, {0.25F, 0.25F, 0.25F}, {0.5F, 0.5F, 0.5F}, {0.75F, 0.75F, 0.75F}, {1, 1, 1}}}},
  }};
  return scales;
}

Summary CellRenderer::summarise(const BufferTexture& buffer, const Type& element) {
  partial_.resize(partial_side, partial_side, GL_RGBA32F);
  const DrawInto target(partial_);
  std::vector<std::array<float, 4>> shares(std::size_t{partial_side} * partial_side);
  const GLuint count = bind(range_, buffer, element);
  glUniform1ui(range_.uniform("share"), (count + shares.size() - 1) / shares.size());
  glUniform1ui(range_.uniform("target_width"), partial_side);
  range_.draw();
  glReadPixels(0, 0, partial_side, partial_side, GL_RGBA, GL_FLOAT, shares.data());

  Summary summary{shares[0][0], shares[0][1]};
  for (const auto& [least, greatest, nans, unwritten] : shares) {
    summary = {std::min(summary.least, least), std::max(summary.greatest, greatest),
               summary.nans + static_cast<std::uint64_t>(nans),
               summary.unwritten + static_cast<std::uint64_t>(unwritten)};
  }
  if (summary.least > summary.greatest) summary.least = summary.greatest = 0;
  return summary;
}

void CellRenderer::draw(const BufferTexture& buffer, const Type& element, const CellView& view,
                        Texture& picture) const {
  picture.resize(view.width, view.height, GL_RGBA8);
  const DrawInto target(picture);
  bind(cells_, buffer, element);
  const double left = std::floor(view.left);
  const double top = std::floor(view.top);
  glUniform2i(cells_.uniform("first_cell"), static_cast<GLint>(left), static_cast<GLint>(top));
  glUniform2f(cells_.uniform("first_fraction"), static_cast<float>(view.left - left),
              static_cast<float>(view.top - top));
  glUniform1f(cells_.uniform("cell_pixels"), view.cell_pixels);
  glUniform1ui(cells_.uniform("columns"), view.columns);
  glUniform2f(cells_.uniform("value_range"), view.least, view.greatest);
  glUniform3fv(cells_.uniform("stops"), static_cast<GLsizei>(view.stops.size()), view.stops[0].data());
  glUniform3fv(cells_.uniform("blank_colour"), 1, view.blank.data());
  glUniform3fv(cells_.uniform("hatch_colour"), 1, view.hatch.data());
  cells_.draw();
}

}  // namespace warpstep::graphics
