// Each pixel sums up one share of the buffer: its least and greatest finite value, and how many cells are NaN or were
// never written. The host combines the few pixels.
uniform uint share;
uniform uint target_width;
out vec4 summary;

void main() {
  uint first = (uint(gl_FragCoord.y) * target_width + uint(gl_FragCoord.x)) * share;
  summary = vec4(3.4028234e38, -3.4028234e38, 0.0, 0.0);
  for (uint element = first; element < min(first + share, element_count); ++element) {
    uint bits = element_bits(element);
    if (!is_written(element)) {
      summary.w += 1.0;
    } else if (is_nan(bits)) {
      summary.z += 1.0;
    } else if (is_finite(bits)) {
      summary.xy = vec2(min(summary.x, uintBitsToFloat(bits)), max(summary.y, uintBitsToFloat(bits)));
    }
  }
}
