// Finds nvcc and the compiler that it uses for host code.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace warpstep::toolchain {

struct Toolkit {
  std::filesystem::path nvcc;
  std::filesystem::path host_compiler;
  std::filesystem::path library_directory;
  int major_version = 0;

  /// The program itself, where `nvcc` is a script that starts it. Finding that out takes a run of the script.
  std::filesystem::path real_nvcc() const;
  /// Differs when either compiler now leads to another one, by a link or by a script. Each script is run.
  std::string identity() const;
  /// The files that the two compilers run, or read without listing them as headers. Some may not exist.
  /// Both are run, and nvcc writes a temporary file in `scratch`.
  std::vector<std::filesystem::path> parts(const std::filesystem::path& scratch) const;
  std::filesystem::path include_directory() const;
  /// `name` is as for -l.
  bool has_library(std::string_view name) const;
};

/// Takes WARPSTEP_NVCC if it is set; otherwise the first of: the nvcc that Warpstep was built with, PATH's,
/// CUDA_HOME's, and /usr/local/cuda's. It must be of the major version that the runtime library was built for. Throws
/// UserError.
Toolkit find_toolkit();

}  // namespace warpstep::toolchain
