// Takes the folders of the machine that makes a recording out of it. They would give away the user's name.
#include <algorithm>
#include <charconv>

#include "core/ptx/parser.h"
#include "core/recording/soundness.h"

namespace warpstep::recording {
namespace {

/// DWARF is written as rows of `.b8 47,116,109`, and its first entry names the folder. Offsets must not move, so each
/// of those bytes becomes an underscore.
void blank_folder(std::string& ptx, std::string_view folder) {
  constexpr std::size_t first_entry_size = 64U << 10U;
  const std::size_t section = ptx.find(".debug_info", ptx.find(".section"));
  if (section == std::string::npos || folder.empty()) return;
  std::string spelt;
  std::vector<std::pair<std::size_t, std::size_t>> places;
  for (std::size_t at = section; at < std::min(ptx.size(), section + first_entry_size); ++at) {
    if (ptx[at - 1] != ' ' && ptx[at - 1] != ',') continue;
    unsigned char byte = 0;
    const auto [end, error] = std::from_chars(&ptx[at], ptx.data() + ptx.size(), byte);
    if (error != std::errc()) continue;
    spelt += static_cast<char>(byte);
    places.emplace_back(at, end - &ptx[at]);
  }
  for (std::size_t found = 0; (found = spelt.rfind(folder)) != std::string::npos; spelt.resize(found)) {
    for (std::size_t i = found + folder.size(); i-- > found;) ptx.replace(places[i].first, places[i].second, "95");
  }
}

}  // namespace

std::string plain_path(const Sources& sources, std::string_view path) {
  if (const int file = sources.find(path); file >= 0) return sources.files[file].compiled_name;
  if (!path.starts_with('/')) return std::string(path);
  // The simulator tells CUB and Thrust from other libraries by their folders under `include`.
  const std::size_t include = path.rfind("/include/");
  return std::string(path.substr(include != std::string_view::npos ? include : path.rfind('/')));
}

std::string plain_ptx(const Sources& sources, std::string_view ptx) {
  std::string plain;
  plain.reserve(ptx.size());
  while (!ptx.empty()) {
    const std::string_view line = ptx.substr(0, std::min(ptx.find('\n'), ptx.size() - 1) + 1);
    ptx.remove_prefix(line.size());
    const bool names_file = line.substr(std::min(line.find_first_not_of(" \t"), line.size())).starts_with(".file");
    const std::size_t first = names_file ? line.find('"') + 1 : 0;
    const std::size_t end = first == 0 ? std::string_view::npos : line.find('"', first);
    if (end == std::string_view::npos) {
      plain += line;
    } else {
      plain.append(line.substr(0, first))
          .append(plain_path(sources, ptx::unescaped(line.substr(first, end - first))))
          .append("\"\n");
    }
  }
  blank_folder(plain, sources.compile_directory);
  return plain;
}

}  // namespace warpstep::recording
