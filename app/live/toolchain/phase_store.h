// What nvcc's phases made lately, each under a digest of all that decided it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace warpstep::toolchain {

/// Removes a folder's oldest entries until the rest are within both limits. A subfolder counts for no bytes.
void drop_oldest(const std::filesystem::path& folder, std::size_t max_entries, std::uintmax_t max_bytes = UINTMAX_MAX);

/// Threads and processes may share its folder. It only saves time, so a failure to use it is no error.
class PhaseStore {
 public:
  /// With an empty path, it keeps nothing.
  explicit PhaseStore(std::filesystem::path directory = {}) : directory_(std::move(directory)) {}

  /// Writes `file` as it was kept, and returns whether it could.
  bool fetch(std::string_view key, const std::filesystem::path& file) const;
  void keep(std::string_view key, const std::filesystem::path& file) const;
  /// Drops what was used longest ago, when there is much.
  void trim() const { drop_oldest(directory_, 100, 200U << 20U); }

 private:
  std::filesystem::path directory_;
};

}  // namespace warpstep::toolchain
