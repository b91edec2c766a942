// Every colour in the window, named by what it means.
#pragma once

#include <cstdint>

#include "core/model/address.h"
#include "core/model/finding.h"

namespace warpstep::figures {

/// In Dear ImGui's order: red in the lowest byte, alpha in the highest.
using Colour = std::uint32_t;

constexpr Colour rgb(std::uint32_t hex) { return 0xFF000000U | (hex & 0xFFU) << 16U | (hex & 0xFF00U) | hex >> 16U; }
constexpr Colour faded(Colour colour, float opacity) {
  return (colour & 0xFFFFFFU) | static_cast<std::uint32_t>(opacity * static_cast<float>(colour >> 24U)) << 24U;
}

struct Theme {
  Colour window, panel, card, border;
  Colour text, muted, accent, on_accent;
  Colour good, warning, error, changed;
  Colour stack, heap, managed, device;
  Colour read, written;  ///< What a thread did with a cell.
  Colour keyword, cuda_word, literal, comment;

  Colour of(Space space) const;
  Colour of(Severity severity) const {
    return severity == Severity::error ? error : severity == Severity::warning ? warning : muted;
  }
  Colour of_status(Status status) const { return is_failure(status) ? error : good; }
};

const Theme& dark_theme();
const Theme& light_theme();

}  // namespace warpstep::figures
