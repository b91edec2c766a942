#include "live/toolchain/build_folder.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include "live/toolchain/stamp.h"

namespace warpstep::toolchain {

namespace fs = std::filesystem;

BuildFolder::BuildFolder(const fs::path& cache) {
  constexpr int max_slots = 32;
  // The path goes into the PTX, between quotes and unescaped.
  if (cache.native().find('"') != std::string::npos) {
    throw UserError(
        fmt::format("nvcc cannot work in {}, whose path has a double quote. Set XDG_CACHE_HOME to another folder.",
                    cache.string()));
  }
  // Machines that share a home folder may not see each other's locks.
  utsname machine{};
  uname(&machine);
  try {
    make_folders(cache);
    for (int slot = 0; slot < max_slots; ++slot) {
      if (claim(cache / fmt::format("work-{:.8}-{}", digest_of(machine.nodename), slot))) return;
    }
    path_ = fs::canonical(make_unique_folder(cache, "work-"));
  } catch (const UserError& error) {
    throw UserError(
        fmt::format("cannot write to the cache folder: {}. Set XDG_CACHE_HOME to a folder of your own.", error.what()));
  }
  cleanup_.emplace(path_);
}

BuildFolder::~BuildFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

bool BuildFolder::claim(const fs::path& slot) {
  std::error_code ignored;
  fs::create_directory(slot, ignored);
  FileLock lock = FileLock::on_folder(slot);
  if (lock.state() != FileLock::State::held) return false;
  // After a power cut, the last one's files are still there.
  fs::remove_all(slot / "files", ignored);
  if (!fs::create_directory(slot / "files", ignored)) return false;
  path_ = fs::canonical(slot / "files");
  lock_ = std::move(lock);
  cleanup_.emplace(path_, lock_.descriptor());
  return true;
}

}  // namespace warpstep::toolchain
