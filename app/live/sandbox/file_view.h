// The part of the file system that a sandbox shows.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace warpstep::toolchain {

class FileView {
 public:
  /// Shows a file or a folder, read-only, with the links on the way to it. One that does not exist is passed over.
  void show(const std::filesystem::path& path);
  /// Shows the programs, headers and libraries under a prefix such as /usr, and nothing else that is there.
  void show_tools(const std::filesystem::path& prefix);
  /// Covers a file or a folder, if it lies inside a folder that is shown.
  void hide(const std::filesystem::path& path);

  /// As bubblewrap's options.
  std::vector<std::string> options() const;

 private:
  std::set<std::filesystem::path> shown_;
  std::set<std::filesystem::path> hidden_;
  std::map<std::filesystem::path, std::filesystem::path> links_;
};

}  // namespace warpstep::toolchain
