// What differs when pip installed Warpstep, or nvcc.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace warpstep::toolchain {

/// Where NVIDIA's wheels put nvcc, whether or not they are installed. Warpstep's wheel names it in WARPSTEP_PIP_NVCC as
/// it starts the program, so this is empty for any other installation.
std::filesystem::path pip_nvcc();

/// `path` is of the machine and the folder in which Warpstep was built. For a wheel the result is empty: pip builds in
/// a temporary folder, which anyone may make again.
std::filesystem::path from_build(const char* path);

/// A wheel cannot hold links, so NVIDIA's have libcudart.so.13 and no libcudart.so, in a folder that nvcc does not
/// search. These are the libraries of such a folder, by the names that a linker looks for. Empty for that of a usual
/// toolkit.
std::map<std::string, std::filesystem::path> unlinked_libraries(const std::filesystem::path& library_directory);

/// Makes a link to each of those in `folder`, and returns whether there are any.
bool link_libraries(const std::filesystem::path& library_directory, const std::filesystem::path& folder);

}  // namespace warpstep::toolchain
