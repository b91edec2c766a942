// Colours a view of the matrix. Pixel row 0 is the top of the picture.
uniform ivec2 first_cell;     // At the top left, with `first_fraction`. Whole cells are kept apart for precision.
uniform vec2 first_fraction;
uniform float cell_pixels;
uniform uint columns;
uniform vec2 value_range;
uniform vec3 stops[5];
uniform vec3 blank_colour;
uniform vec3 hatch_colour;
out vec4 colour;

vec3 scale_colour(float value) {
  float span = value_range.y * 0.5 - value_range.x * 0.5;
  float along = 4.0 * (span > 0.0 ? clamp((value * 0.5 - value_range.x * 0.5) / span, 0.0, 1.0) : 0.0);
  int stop = min(int(along), 3);
  return mix(stops[stop], stops[stop + 1], along - float(stop));
}

void main() {
  vec2 place = first_fraction + gl_FragCoord.xy / cell_pixels;
  ivec2 cell = first_cell + ivec2(floor(place));
  uint element = uint(cell.y) * columns + uint(cell.x);
  colour = vec4(0.0);
  if (cell.x < 0 || cell.y < 0 || uint(cell.x) >= columns || uint(cell.y) > element_count / columns ||
      element >= element_count) {
    return;
  }

  // The two marks differ in pattern as well as in colour.
  uint bits = element_bits(element);
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  vec3 shade;
  if (!is_written(element)) {
    shade = (pixel.x + pixel.y) % 8 < 2 ? hatch_colour : blank_colour;
  } else if (is_nan(bits)) {
    shade = (pixel.x / 3 + pixel.y / 3) % 2 == 0 ? vec3(1.0, 0.0, 0.8) : vec3(0.55, 0.0, 0.45);
  } else {
    shade = is_finite(bits) ? scale_colour(uintBitsToFloat(bits)) : stops[bits >= 0x80000000u ? 0 : 4];
  }
  bool on_border = cell_pixels >= 8.0 && any(lessThan(fract(place) * cell_pixels, vec2(1.0)));
  colour = vec4(shade, on_border ? 0.45 : 1.0);
}
