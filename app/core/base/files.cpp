#include "core/base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "live/os/descriptor.h"

namespace warpstep {
namespace {

[[noreturn]] void fail(const char* action, const std::filesystem::path& path, int error) {
  throw UserError(std::string("cannot ") + action + " " + path.string() + ": " +
                  std::generic_category().message(error));
}

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) fail("read", path, EISDIR);
  const std::ifstream file(path, std::ios::binary);
  if (!file) fail("read", path, errno);
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

void write_file(const std::filesystem::path& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text << std::flush)) fail("write", path, errno);
}

void replace_file(const std::filesystem::path& path, std::string_view text) {
  std::error_code error;
  // A link stays a link, and the file that it names is replaced.
  const std::filesystem::path target = std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
  if (!error) std::filesystem::create_directories(target.parent_path(), error);
  if (error) fail("write", path, error.value());
  struct stat old {};
  const bool exists = stat(target.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return write_file(path, text);
  if (exists && access(target.c_str(), W_OK) != 0) fail("write", path, errno);

  const std::filesystem::path draft =
      target.parent_path() / (".warpstep-" + std::to_string(syscall(SYS_gettid)) + ".part");
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (file.get() < 0) fail("write", path, errno);
  if (exists) fchmod(file.get(), old.st_mode & 07777U);
  ssize_t count = 0;
  while (!text.empty() && ((count = write(file.get(), text.data(), text.size())) > 0 || errno == EINTR))
    text.remove_prefix(std::max<ssize_t>(count, 0));
  if (!text.empty() || fsync(file.get()) != 0 || rename(draft.c_str(), target.c_str()) != 0) {
    const int reason = errno;
    unlink(draft.c_str());
    fail("write", path, reason);
  }
  fsync(Descriptor(open(target.parent_path().c_str(), O_RDONLY | O_CLOEXEC)).get());
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::vector<std::filesystem::path> split_folders(const std::string& list) {
  std::vector<std::filesystem::path> folders;
  std::istringstream entries(list);
  for (std::string entry; std::getline(entries, entry, ':');) folders.emplace_back(entry);
  return folders;
}

}  // namespace warpstep
