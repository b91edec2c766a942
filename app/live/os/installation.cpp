#include "live/os/installation.h"

#include "core/base/files.h"

namespace warpstep::toolchain {
namespace {

std::filesystem::path user_folder(const char* variable, const char* under_home) {
  const std::filesystem::path named = environment(variable);
  const std::filesystem::path home = environment("HOME");
  return (named.is_absolute() ? named : std::filesystem::absolute(home / under_home)) / "warpstep";
}

}  // namespace

Installation Installation::current() {
  return {std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path(),
          user_folder("XDG_CACHE_HOME", ".cache"), user_folder("XDG_DATA_HOME", ".local/share")};
}

}  // namespace warpstep::toolchain
