// Whole-file reading and writing, and temporary folders.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/descriptor.h"
#include "model/janitor.h"

namespace warpstep {

/// A failure that the user can act on. Its text names the cause, and the remedy where there is one.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Both throw UserError, naming the path and the reason.
std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view text);

/// As write_file, and makes the folders. After a kill, a power cut or a full disk, the file is as it was or is whole.
void replace_file(const std::filesystem::path& path, std::string_view text);

/// A new folder under the system's temporary one. It is removed with all that is in it, even if Warpstep is killed.
class TemporaryFolder {
 public:
  /// Throws UserError.
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Janitor janitor_{path_};
};

/// The value of an environment variable, or an empty string.
std::string environment(const char* name);
/// The entries of a list like PATH.
std::vector<std::filesystem::path> split_folders(const std::string& list);

}  // namespace warpstep
