// The PTX that runs a form, which is the same on a GPU and in the simulator.
#pragma once

#include "core/simulator/instructions/forms.h"

namespace warpstep::testing {

constexpr unsigned form_block_size = 256;
constexpr const char* module_header = ".version 8.2\n.target sm_90\n.address_size 64\n";

/// Its parameter is the address of a Case for each thread. A result holds d, and then p and q in the two bits above
/// it; above 64 bits they wrap around, and flip the lowest two.
std::string form_kernel(const Form& form, const std::string& name);

}  // namespace warpstep::testing
