// Reading the texts that nvcc's phases hand to each other.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpstep::toolchain {

/// The headers that these outputs of the preprocessor entered, in order and each once.
std::vector<std::string> entered_files(const std::vector<std::string_view>& texts);

/// As -MD writes it.
std::string make_rule(const std::vector<std::string>& prerequisites);

/// cudafe++ leaves the bodies of kernels in the host's code, under `#if 0`. This empties those lines.
std::string without_device_bodies(std::string_view host_code);

}  // namespace warpstep::toolchain
