#include "toolchain/installation.h"

#include "model/files.h"

namespace warpstep::toolchain {

Installation Installation::current() {
  std::filesystem::path cache = environment("XDG_CACHE_HOME");
  if (!cache.is_absolute()) cache = std::filesystem::absolute(std::filesystem::path(environment("HOME")) / ".cache");
  return {std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path(), cache / "warpstep"};
}

}  // namespace warpstep::toolchain
