#include "core/figures/theme.h"

namespace warpstep::figures {
namespace {

/// Each colour is given for the dark theme and then for the light.
constexpr Theme make_theme(bool is_dark) {
  const auto either = [&](std::uint32_t dark, std::uint32_t light) { return rgb(is_dark ? dark : light); };
  return {.window = either(0x0E1117, 0xE6E9EF),
          .panel = either(0x171B24, 0xFFFFFF),
          .card = either(0x212734, 0xF3F5F9),
          .border = either(0x323A4B, 0xCBD2DE),
          .text = either(0xE7EAF0, 0x19202C),
          .muted = either(0x97A1B5, 0x59647A),
          .accent = either(0x5AA2FF, 0x1763D6),
          .on_accent = either(0x08111F, 0xFFFFFF),
          .good = either(0x5FD08A, 0x167A40),
          .warning = either(0xF2B34C, 0x9C5F00),
          .error = either(0xFF6F6F, 0xC92727),
          .changed = either(0xFFE066, 0xF5C400),
          .stack = either(0x6CB0FF, 0x1763D6),
          .heap = either(0x45CFD0, 0x05797D),
          .managed = either(0xC49BFF, 0x7B3FD1),
          .device = either(0x8ED44E, 0x3C7D0B),
          .read = either(0xFF7AE0, 0xC2249E),
          .written = either(0xFF8A3D, 0xE2570C),
          .keyword = either(0x8FB8FF, 0x1B4FB8),
          .cuda_word = either(0x9BDB6A, 0x35720A),
          .literal = either(0xF0B880, 0xA24A08),
          .comment = either(0x8590A6, 0x667185)};
}

constexpr Theme dark_colours = make_theme(true);
constexpr Theme light_colours = make_theme(false);

}  // namespace

Colour Theme::of(Space space) const {
  switch (space) {
    case Space::stack:
    case Space::global: return stack;
    case Space::heap:
    case Space::pinned: return heap;
    case Space::managed: return managed;
    default: return device;
  }
}

const Theme& dark_theme() { return dark_colours; }
const Theme& light_theme() { return light_colours; }

}  // namespace warpstep::figures
