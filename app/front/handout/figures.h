// A step's memory, drawn for a page. No display is needed.
#pragma once

#include <span>

#include "core/cells/layout.h"
#include "core/model/finding.h"
#include "front/handout/markup.h"

namespace warpstep::cli {

/// The window's diagram of variables, allocations and pointers, as inline SVG. `findings` are those to light, and
/// `dangling` is the class of dangling pointers.
Html memory_figure(const Step& step, const Step& before, std::span<const Finding* const> findings,
                   const char* dangling);

/// One slice of the buffer as an embedded PNG, with its numbers where they fit. Empty if none of it was recorded.
Html buffer_figure(const Region& buffer, const Layout& layout, std::span<const Finding* const> findings);

}  // namespace warpstep::cli
