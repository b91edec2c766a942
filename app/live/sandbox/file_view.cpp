#include "live/sandbox/file_view.h"

namespace warpstep::toolchain {
namespace {

namespace fs = std::filesystem;

bool is_inside(fs::path path, const std::set<fs::path>& folders) {
  while (path.has_relative_path()) {
    path = path.parent_path();
    if (folders.contains(path)) return true;
  }
  return false;
}

/// `path` must exist, so that its links have no cycle.
fs::path follow(const fs::path& path, std::map<fs::path, fs::path>& links) {
  fs::path reached;
  for (const fs::path& part : path) {
    if (part.empty() || part == ".") continue;
    reached = part == ".." ? reached.parent_path() : reached / part;
    if (!fs::is_symlink(reached)) continue;
    const fs::path target = links[reached] = fs::read_symlink(reached);
    reached = follow(reached.parent_path() / target, links);
  }
  return reached;
}

}  // namespace

void FileView::show(const fs::path& path) {
  std::error_code ignored;
  if (fs::exists(path, ignored)) shown_.insert(follow(fs::absolute(path), links_));
}

void FileView::show_tools(const fs::path& prefix) {
  for (const char* folder : {"bin", "include", "lib", "lib64", "libexec", "nvvm", "targets"}) show(prefix / folder);
  // A compiler may keep its linker and its system's headers in a folder named for its target.
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(prefix, ignored)) {
    if (entry.path().filename().string().starts_with("x86_64-")) show(entry.path());
  }
}

void FileView::hide(const fs::path& path) {
  std::error_code missing;
  const fs::path real = fs::canonical(path, missing);
  if (!missing) hidden_.insert(real);
}

std::vector<std::string> FileView::options() const {
  std::vector<std::string> words;
  for (const fs::path& path : shown_) {
    if (!is_inside(path, shown_)) words.insert(words.end(), {"--ro-bind", path, path});
  }
  for (const auto& [link, target] : links_) {
    if (!is_inside(link, shown_)) words.insert(words.end(), {"--symlink", target, link});
  }
  std::set<fs::path> covered;
  for (const fs::path& path : hidden_) {
    if (!is_inside(path, shown_) || is_inside(path, covered)) continue;
    covered.insert(path);
    if (fs::is_directory(path)) {
      words.insert(words.end(), {"--tmpfs", path, "--remount-ro", path});
    } else {
      words.insert(words.end(), {"--ro-bind", "/dev/null", path});
    }
  }
  return words;
}

}  // namespace warpstep::toolchain
