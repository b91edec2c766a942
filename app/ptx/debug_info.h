// The DWARF that `nvcc -G` writes into PTX as data sections. It is not in an ELF file, so libdw cannot read it.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "ptx/module.h"

namespace warpstep::ptx {

/// An outermost call that was inlined. Its code lies between two labels, which are given by their numbers.
struct InlinedCall {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  int file = 0;
  int line = 0;
};

/// The tables go by linker name.
struct DebugInfo {
  std::map<std::string, std::vector<std::string>> parameter_names;
  std::map<std::string, DeviceVariable> variables;
  std::map<std::string, std::vector<LocalArray>> local_arrays;
  std::map<std::string, std::vector<InlinedCall>> inlined_calls;
};

/// Reading stops quietly at what it cannot follow.
DebugInfo read_debug_info(std::span<const std::uint8_t> abbreviations, std::span<const std::uint8_t> info);

}  // namespace warpstep::ptx
