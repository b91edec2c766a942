#include "live/toolchain/pip.h"

#include "core/base/files.h"

namespace warpstep::toolchain {

namespace fs = std::filesystem;

fs::path pip_nvcc() { return environment("WARPSTEP_PIP_NVCC"); }

fs::path from_build(const char* path) { return pip_nvcc().empty() ? path : ""; }

std::map<std::string, fs::path> unlinked_libraries(const fs::path& library_directory) {
  std::map<std::string, fs::path> libraries;
  std::error_code ignored;
  if (fs::exists(library_directory / "libcudart.so", ignored)) return libraries;
  for (const fs::directory_entry& entry : fs::directory_iterator(library_directory, ignored)) {
    const std::string name = entry.path().filename();
    if (const std::size_t version = name.find(".so."); version != std::string::npos) {
      libraries.emplace(name.substr(0, version) + ".so", entry);
    } else if (name.ends_with(".a") || name.ends_with(".so")) {
      libraries.emplace(name, entry);
    }
  }
  return libraries;
}

bool link_libraries(const fs::path& library_directory, const fs::path& folder) {
  const std::map<std::string, fs::path> libraries = unlinked_libraries(library_directory);
  if (libraries.empty()) return false;
  make_folders(folder);
  for (const auto& [name, file] : libraries) fs::create_symlink(file, folder / name);
  return true;
}

}  // namespace warpstep::toolchain
