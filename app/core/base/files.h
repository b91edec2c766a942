// Whole-file reading and writing.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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

/// The value of an environment variable, or an empty string.
std::string environment(const char* name);
/// The entries of a list like PATH.
std::vector<std::filesystem::path> split_folders(const std::string& list);

}  // namespace warpstep
