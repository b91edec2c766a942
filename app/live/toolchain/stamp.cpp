#include "live/toolchain/stamp.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <fstream>

namespace warpstep::toolchain {
namespace {

using FileClock = std::chrono::system_clock;

/// All zero for a missing file.
struct stat status_of(const std::filesystem::path& file) {
  struct stat status {};
  stat(file.c_str(), &status);
  return status;
}

FileClock::time_point moment(timespec time) {
  return FileClock::time_point(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
}

/// Unlike the time of modification, st_ctim cannot be set back.
std::string summary_of(const struct stat& status) {
  return fmt::format("{} {} {}.{} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::string digest_of_file(const std::filesystem::path& file, const struct stat& status) {
  constexpr off_t max_whole = 4 << 20;
  constexpr off_t start_size = 64 << 10;
  if (!S_ISREG(status.st_mode)) return "";
  const bool is_large = status.st_size > max_whole;
  std::string text(is_large ? start_size : status.st_size, '\0');
  std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text));
  if (is_large) text += fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  return digest_of(text);
}

}  // namespace

std::string digest_of(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Stamp Stamp::of(const std::filesystem::path& file) {
  // Where times are kept coarsely, a file that was just written can be written again with no change of status.
  constexpr std::chrono::seconds coarsest_time(2);
  const struct stat status = status_of(file);
  const bool is_settled = moment(status.st_ctim) + coarsest_time < FileClock::now();
  return {file, is_settled ? summary_of(status) : "", digest_of_file(file, status)};
}

bool Stamp::holds() const {
  const struct stat now = status_of(path);
  return summary_of(now) == status || digest_of_file(path, now) == contents;
}

bool has_changed_since(const std::filesystem::path& file, FileClock::time_point start) {
  // A time that is yet to come is from another machine's clock.
  const FileClock::time_point changed = moment(status_of(file).st_ctim);
  return start < changed && changed <= FileClock::now();
}

}  // namespace warpstep::toolchain
