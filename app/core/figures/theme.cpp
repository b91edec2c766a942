#include "core/figures/theme.h"

namespace warpstep::figures {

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

const Theme& dark_theme() {
  static constexpr Theme theme = {.window = rgb(0x0E1117),
                                  .panel = rgb(0x171B24),
                                  .card = rgb(0x212734),
                                  .border = rgb(0x323A4B),
                                  .text = rgb(0xE7EAF0),
                                  .muted = rgb(0x97A1B5),
                                  .accent = rgb(0x5AA2FF),
                                  .on_accent = rgb(0x08111F),
                                  .good = rgb(0x5FD08A),
                                  .warning = rgb(0xF2B34C),
                                  .error = rgb(0xFF6F6F),
                                  .changed = rgb(0xFFE066),
                                  .stack = rgb(0x6CB0FF),
                                  .heap = rgb(0x45CFD0),
                                  .managed = rgb(0xC49BFF),
                                  .device = rgb(0x8ED44E),
                                  .read = rgb(0xFF7AE0),
                                  .written = rgb(0xFF8A3D),
                                  .keyword = rgb(0x8FB8FF),
                                  .cuda_word = rgb(0x9BDB6A),
                                  .literal = rgb(0xF0B880),
                                  .comment = rgb(0x8590A6)};
  return theme;
}

const Theme& light_theme() {
  static constexpr Theme theme = {.window = rgb(0xE6E9EF),
                                  .panel = rgb(0xFFFFFF),
                                  .card = rgb(0xF3F5F9),
                                  .border = rgb(0xCBD2DE),
                                  .text = rgb(0x19202C),
                                  .muted = rgb(0x59647A),
                                  .accent = rgb(0x1763D6),
                                  .on_accent = rgb(0xFFFFFF),
                                  .good = rgb(0x167A40),
                                  .warning = rgb(0x9C5F00),
                                  .error = rgb(0xC92727),
                                  .changed = rgb(0xF5C400),
                                  .stack = rgb(0x1763D6),
                                  .heap = rgb(0x05797D),
                                  .managed = rgb(0x7B3FD1),
                                  .device = rgb(0x3C7D0B),
                                  .read = rgb(0xC2249E),
                                  .written = rgb(0xE2570C),
                                  .keyword = rgb(0x1B4FB8),
                                  .cuda_word = rgb(0x35720A),
                                  .literal = rgb(0xA24A08),
                                  .comment = rgb(0x667185)};
  return theme;
}

}  // namespace warpstep::figures
