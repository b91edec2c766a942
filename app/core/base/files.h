// Files, and the little else that core asks of the system. Only files.cpp calls POSIX, and only what Emscripten has
// too.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace warpstep {

/// A failure that the user can act on. Its text names the cause, and the remedy where there is one.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class FileExists : public UserError {
 public:
  using UserError::UserError;
};

/// These throw UserError, naming the path and the reason.
std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view text);
void make_folders(const std::filesystem::path& path);
/// A new, private folder in `parent`, whose name is `prefix` and six random characters. The caller removes it.
std::filesystem::path make_unique_folder(const std::filesystem::path& parent, const std::string& prefix);

enum class IfExists : std::uint8_t { replace, refuse };

/// A file that is written under another name beside its target. After a kill, a power cut or a full disk, the target is
/// as it was or is whole. Its folder must exist, and a link of that name is replaced, not followed. Throws UserError,
/// which is FileExists where a target is refused, even one that appears just before `commit`.
class PendingFile {
 public:
  PendingFile(std::filesystem::path target, IfExists if_exists);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  std::FILE* stream() const { return stream_; }
  void write(std::string_view text) const;
  /// Gives it the target's name, and returns its size.
  std::uint64_t commit();
  /// For a failure of `stream`, with its errno.
  [[noreturn]] void fail(int error) const;

 private:
  std::filesystem::path target_;
  IfExists if_exists_;
  std::filesystem::path temporary_;
  std::FILE* stream_ = nullptr;
};

/// Through a PendingFile. It also makes the folders, follows a link, and refuses a file that is read-only.
void replace_file(const std::filesystem::path& path, std::string_view text);

/// Holds off other threads and processes that lock the same path, where the file system has locks.
class FileLock {
 public:
  enum class State : std::uint8_t { unopened, held, busy, unsupported };

  FileLock() = default;
  /// These wait no longer than `patience`, so that a holder that is suspended cannot hang the caller. The first makes
  /// its file, and throws UserError if it cannot.
  static FileLock on_file(const std::filesystem::path& file, std::chrono::milliseconds patience);
  static FileLock on_folder(const std::filesystem::path& folder, std::chrono::milliseconds patience = {});

  State state() const { return state_; }
  /// A child that is given this keeps the lock if this process is killed.
  int descriptor() const;

 private:
  FileLock(std::FILE* file, std::chrono::milliseconds patience);

  std::shared_ptr<std::FILE> file_;
  State state_ = State::unopened;
};

enum class Permission : std::uint8_t { read, write };
/// Why this user may not do that with the path. False if they may.
std::error_code access_error(const std::filesystem::path& path, Permission permission);

/// The value of an environment variable, or an empty string.
std::string environment(const char* name);
/// The entries of a list like PATH.
std::vector<std::filesystem::path> split_folders(const std::string& list);

/// The machine's, in bytes.
std::uint64_t physical_memory();

}  // namespace warpstep
