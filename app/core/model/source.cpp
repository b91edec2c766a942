#include "core/model/source.h"

#include <algorithm>
#include <filesystem>

namespace warpstep {

std::vector<std::string_view> SourceFile::lines() const {
  std::vector<std::string_view> result;
  std::string_view rest = text;
  if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
  while (!rest.empty()) {
    const std::size_t end = rest.find('\n');
    std::string_view line = rest.substr(0, end);
    if (line.ends_with('\r')) line.remove_suffix(1);
    result.push_back(line);
    rest.remove_prefix(end == std::string_view::npos ? rest.size() : end + 1);
  }
  return result;
}

int Sources::find(std::string_view path) const {
  const std::filesystem::path base = compile_directory;
  const std::string_view last_part = path.substr(path.rfind('/') + 1);
  int similar = -1;
  for (int i = 0; i < std::ssize(files); ++i) {
    const auto is_exactly = [&](const std::string& name) {
      if (!name.ends_with(last_part)) return false;
      // The folders are links, so two names that differ only before a `..` may be two files.
      if (similar < 0 && (base / name).lexically_normal() == (base / path).lexically_normal()) similar = i;
      return base / name == base / path;
    };
    if (is_exactly(files[i].compiled_name) || std::ranges::any_of(files[i].aliases, is_exactly)) return i;
  }
  return similar;
}

std::string_view Sources::line_text(SourceLocation location) const {
  if (!location.known() || static_cast<std::size_t>(location.file) >= files.size()) return {};
  const auto lines = files[location.file].lines();
  return static_cast<std::size_t>(location.line) <= lines.size() ? lines[location.line - 1] : std::string_view();
}

std::string Sources::name_of(SourceLocation location) const {
  return static_cast<std::size_t>(location.file) < files.size() ? files[location.file].name : std::string();
}

}  // namespace warpstep
