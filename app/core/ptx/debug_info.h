// What the checks need to know of a module's source: names, the shapes of arrays, and where calls were inlined.
#pragma once

#include "core/ptx/dwarf.h"

namespace warpstep::ptx {

void add_source_names(Module& module, const dwarf::Info& info);

/// Where a variable lies in its frame's depot of local memory, if it does.
std::optional<std::uint32_t> depot_offset(const dwarf::Entry& variable);

}  // namespace warpstep::ptx
