// Where each variable of the source lives, for showing them by name.
#pragma once

#include "core/ptx/dwarf.h"

namespace warpstep::ptx {

/// Fills Function::source_variables, and the types of shared variables.
void add_source_variables(Module& module, const dwarf::Info& info);

}  // namespace warpstep::ptx
