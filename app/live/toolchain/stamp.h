// Noticing that an installed file has changed, without reading it each time.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

namespace warpstep::toolchain {

/// The 128 bits of XXH3, in hexadecimal. They tell apart texts that differ by accident, and not by design.
std::string digest_of(std::string_view text);

struct Stamp {
  /// A missing file has one too.
  static Stamp of(const std::filesystem::path& file);

  std::string path;
  std::string status;    ///< While the file system says the same, the file is not read.
  std::string contents;  ///< A digest. That of a file of over 4 MiB is of its start, its size and its time of change.

  /// It still does for a copy of the file, as in another container.
  bool holds() const;
  void serialize(auto& io) { io(path, status, contents); }
};

/// Whether the file was written or replaced between `start` and now.
bool has_changed_since(const std::filesystem::path& file, std::chrono::system_clock::time_point start);

}  // namespace warpstep::toolchain
