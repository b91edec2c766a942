#include "live/toolchain/phase_store.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "core/base/files.h"
#include "live/toolchain/stamp.h"

namespace warpstep::toolchain {

namespace fs = std::filesystem;

// An entry is a file's bytes and then their digest, so one that is half written or damaged is never used.

bool PhaseStore::fetch(std::string_view key, const fs::path& file) const {
  const fs::path entry = directory_ / digest_of(key);
  std::error_code ignored;
  if (directory_.empty() || !fs::exists(entry, ignored)) return false;
  try {
    const std::string text = read_file(entry);
    const std::string_view bytes = std::string_view(text).substr(0, text.size() - digest_of("").size());
    if (!text.ends_with(digest_of(bytes))) return false;
    write_file(file, bytes);
  } catch (const UserError&) {
    return false;
  }
  fs::last_write_time(entry, fs::file_time_type::clock::now(), ignored);
  return true;
}

void PhaseStore::keep(std::string_view key, const fs::path& file) const {
  if (directory_.empty()) return;
  const fs::path entry = directory_ / digest_of(key);
  std::error_code ignored;
  fs::create_directory(directory_, ignored);
  try {
    std::string text = read_file(file);
    text += digest_of(text);
    write_file(entry, text);
  } catch (const UserError&) {
    fs::remove(entry, ignored);
  }
}

void drop_oldest(const fs::path& folder, std::size_t max_entries, std::uintmax_t max_bytes) {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  std::error_code is_gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, is_gone)) {
    const std::uintmax_t size = entry.is_directory(is_gone) ? 0 : entry.file_size(is_gone);
    if (!is_gone) entries.emplace_back(entry.last_write_time(is_gone), size, entry.path());
  }
  std::ranges::sort(entries, std::greater());
  std::size_t count = 0;
  std::uintmax_t bytes = 0;
  for (const auto& [time, size, path] : entries) {
    bytes += size;
    if (++count > max_entries || bytes > max_bytes) fs::remove_all(path, is_gone);
  }
}

}  // namespace warpstep::toolchain
