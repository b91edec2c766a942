// The DWARF that `nvcc -G` writes into PTX as data sections. It is not in an ELF file, so libdw cannot read it.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/kernel_run.h"

namespace warpstep::ptx {

/// Both tables go by linker name.
struct DebugInfo {
  std::map<std::string, std::vector<std::string>> parameter_names;
  std::map<std::string, DeviceVariable> variables;
};

/// Reading stops quietly at what it cannot follow.
DebugInfo read_debug_info(std::span<const std::uint8_t> abbreviations, std::span<const std::uint8_t> info);

}  // namespace warpstep::ptx
