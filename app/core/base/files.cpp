#include "core/base/files.h"

// NOLINTBEGIN(portability-restrict-system-includes)
#include <sys/file.h>
#include <unistd.h>
// NOLINTEND(portability-restrict-system-includes)

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>

namespace warpstep {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot(const char* action, const fs::path& path, int error) {
  throw UserError(std::string("cannot ") + action + " " + path.string() + ": " +
                  std::generic_category().message(error));
}

}  // namespace

std::string read_file(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) cannot("read", path, EISDIR);
  const std::ifstream file(path, std::ios::binary);
  if (!file) cannot("read", path, errno);
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

void write_file(const fs::path& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text << std::flush)) cannot("write", path, errno);
}

void make_folders(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) cannot("make the folder", path, error.value());
}

fs::path make_unique_folder(const fs::path& parent, const std::string& prefix) {
  std::string pattern = parent / (prefix + "XXXXXX");
  if (mkdtemp(pattern.data()) == nullptr) cannot("make a folder in", parent, errno);
  return pattern;
}

PendingFile::PendingFile(fs::path target, IfExists if_exists) : target_(std::move(target)), if_exists_(if_exists) {
  std::error_code ignored;
  const fs::file_status old = fs::symlink_status(target_, ignored);
  if (exists(old) && !is_regular_file(old) && !is_symlink(old))
    throw UserError("cannot write " + target_.string() + ": something that is not a file has that name");
  if (exists(old) && if_exists == IfExists::refuse) fail(EEXIST);
  for (int attempt = 0; stream_ == nullptr; ++attempt) {
    temporary_ =
        target_.parent_path() / (".warpstep-" + std::to_string(getpid()) + "-" + std::to_string(attempt) + ".part");
    stream_ = std::fopen(temporary_.c_str(), "wbxe");
    if (stream_ == nullptr && errno != EEXIST) fail(errno);
  }
  if (is_regular_file(old)) fs::permissions(temporary_, old.permissions(), ignored);
}

PendingFile::~PendingFile() {
  std::fclose(stream_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void PendingFile::write(std::string_view text) const {
  if (!text.empty() && std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) fail(errno);
}

std::uint64_t PendingFile::commit() {
  if (std::fflush(stream_) != 0 || fsync(fileno(stream_)) != 0) fail(errno);
  // A link is refused if the name was taken meanwhile. Some file systems have no links.
  if (if_exists_ == IfExists::replace || link(temporary_.c_str(), target_.c_str()) != 0) {
    if (if_exists_ == IfExists::refuse && errno == EEXIST) fail(EEXIST);
    if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
    temporary_.clear();  // Another thread may take that name now.
  }
  if (std::FILE* folder = std::fopen((target_.parent_path() / ".").c_str(), "re")) {
    fsync(fileno(folder));
    std::fclose(folder);
  }
  return std::ftell(stream_);
}

void PendingFile::fail(int error) const {
  if (error == EEXIST) throw FileExists(target_.string() + " exists already");
  if (error == ENOENT) throw UserError("cannot write " + target_.string() + ": there is no such folder");
  cannot("write", target_, error);
}

void replace_file(const fs::path& path, std::string_view text) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (!error) fs::create_directories(target.parent_path(), error);
  if (error) cannot("write", path, error.value());
  if (fs::exists(target, error)) {
    if (!fs::is_regular_file(target, error)) return write_file(path, text);
    if (access(target.c_str(), W_OK) != 0) cannot("write", path, errno);
  }
  PendingFile file(target, IfExists::replace);
  file.write(text);
  file.commit();
}

FileLock::FileLock(std::FILE* file, std::chrono::milliseconds patience) {
  if (file == nullptr) return;
  // Closing is not enough, for a child that was forked meanwhile shares the lock.
  file_.reset(file, [](std::FILE* locked) {
    flock(fileno(locked), LOCK_UN);
    std::fclose(locked);
  });
  for (constexpr std::chrono::milliseconds pause(2);; patience -= pause) {
    const bool is_held = flock(descriptor(), LOCK_EX | LOCK_NB) == 0;
    state_ = is_held ? State::held : errno == EWOULDBLOCK ? State::busy : State::unsupported;
    if (state_ != State::busy || patience < pause) return;
    std::this_thread::sleep_for(pause);
  }
}

FileLock FileLock::on_file(const fs::path& file, std::chrono::milliseconds patience) {
  std::FILE* opened = std::fopen(file.c_str(), "a+e");
  if (opened == nullptr) cannot("write in", file.parent_path(), errno);
  return {opened, patience};
}

FileLock FileLock::on_folder(const fs::path& folder, std::chrono::milliseconds patience) {
  return {std::fopen((folder / ".").c_str(), "re"), patience};
}

int FileLock::descriptor() const { return fileno(file_.get()); }

std::error_code access_error(const fs::path& path, Permission permission) {
  return {access(path.c_str(), permission == Permission::read ? R_OK : W_OK) == 0 ? 0 : errno, std::generic_category()};
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::vector<fs::path> split_folders(const std::string& list) {
  std::vector<fs::path> folders;
  std::istringstream entries(list);
  for (std::string entry; std::getline(entries, entry, ':');) folders.emplace_back(entry);
  return folders;
}

std::uint64_t physical_memory() { return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

}  // namespace warpstep
