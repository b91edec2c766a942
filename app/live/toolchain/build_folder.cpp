#include "live/toolchain/build_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/utsname.h>

#include <cstdlib>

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
  std::error_code error;
  fs::create_directories(cache, error);
  for (int slot = 0; !error && slot < max_slots; ++slot) {
    if (claim(cache / fmt::format("work-{:.8}-{}", digest_of(machine.nodename), slot))) return;
  }
  std::string pattern = cache / "work-XXXXXX";
  if (!error && mkdtemp(pattern.data()) == nullptr) error = {errno, std::generic_category()};
  if (error) {
    throw UserError(fmt::format("cannot write to the cache folder {}: {}. Set XDG_CACHE_HOME to a folder of your own.",
                                cache.string(), error.message()));
  }
  path_ = fs::canonical(pattern);
  cleanup_.emplace(path_);
}

BuildFolder::~BuildFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  cleanup_.reset();
  // Closing would not do while a child that was just forked has a copy of the descriptor.
  flock(lock_.get(), LOCK_UN);
}

bool BuildFolder::claim(const fs::path& slot) {
  std::error_code ignored;
  fs::create_directory(slot, ignored);
  Descriptor lock(open(slot.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) return false;
  // After a power cut, the last one's files are still there.
  fs::remove_all(slot / "files", ignored);
  if (!fs::create_directory(slot / "files", ignored)) return false;
  path_ = fs::canonical(slot / "files");
  lock_ = std::move(lock);
  cleanup_.emplace(path_, lock_.get());
  return true;
}

}  // namespace warpstep::toolchain
