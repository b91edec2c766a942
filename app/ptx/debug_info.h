// The DWARF that `nvcc -G` writes into PTX as data sections. It is not in an ELF file, so libdw cannot read it.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace warpstep::ptx {

/// The source names of each function's parameters, by linker name. Reading stops quietly at what it cannot follow.
std::map<std::string, std::vector<std::string>> read_parameter_names(std::span<const std::uint8_t> abbreviations,
                                                                     std::span<const std::uint8_t> info);

}  // namespace warpstep::ptx
