#include "live/toolchain/intermediates.h"

#include <set>

namespace warpstep::toolchain {
namespace {

/// The file of a line such as `# 1 "a.h" 1 3`, where the second 1 says that it is entered. Otherwise empty.
std::string entered_file(std::string_view marker) {
  const std::size_t start = marker.find('"') + 1;
  const std::size_t end = marker.rfind('"');
  if (!marker.substr(end).starts_with("\" 1") || marker[start] == '<') return "";
  std::string file;
  for (std::size_t i = start; i < end; ++i) file += marker[marker[i] == '\\' ? ++i : i];
  return file;
}

}  // namespace

std::vector<std::string> entered_files(const std::vector<std::string_view>& texts) {
  std::vector<std::string> files;
  std::set<std::string> seen;
  for (const std::string_view text : texts) {
    for (std::size_t at = 0; (at = text.find("\n# 1 \"", at)) != std::string_view::npos;) {
      ++at;
      std::string file = entered_file(text.substr(at, text.find('\n', at) - at));
      if (!file.empty() && seen.insert(file).second) files.push_back(std::move(file));
    }
  }
  return files;
}

std::string make_rule(const std::vector<std::string>& prerequisites) {
  std::string rule = "object :";
  for (const std::string& file : prerequisites) {
    rule += ' ';
    for (const char byte : file) {
      if (byte == ' ') rule += '\\';
      rule += byte;
    }
  }
  return rule;
}

// cudafe++ writes no comment, and no literal of more than one line, so a line that looks like a directive is one.
std::string without_device_bodies(std::string_view host_code) {
  std::string kept;
  kept.reserve(host_code.size());
  int depth = 0;
  while (!host_code.empty()) {
    const std::string_view line = host_code.substr(0, host_code.find('\n'));
    host_code.remove_prefix(std::min(line.size() + 1, host_code.size()));
    if (depth == 0 ? line == "#if 0" : line.starts_with("#if")) {
      ++depth;
    } else if (depth > 0 && (line.starts_with("#endif") || (depth == 1 && line.starts_with("#el")))) {
      --depth;
    }
    if (depth == 0) kept += line;
    kept += '\n';
  }
  return kept;
}

}  // namespace warpstep::toolchain
